import { posix } from "node:path";
import type { Workspace } from "@/lib/files/workspace";
import { openFile, readStart, withFile } from "@/lib/files/workspace-files";
import { connectionFor } from "@/lib/policy/outgoing/paths";
import type { PolicyConnection } from "@/lib/policy/types";

const MAX_CONFIG_BYTES = 64 * 1024;

/**
 * The names of a clone's remotes, if every one of them leads through a connection, and otherwise none. A config that
 * includes another or rewrites addresses counts as leading elsewhere.
 */
export async function connectedRemotes(
  workspace: Workspace,
  folder: string,
  connections: readonly PolicyConnection[],
): Promise<string[]> {
  const opening = openFile(workspace, posix.join(folder, ".git/config"));
  const config = await withFile(opening, (opened) => readStart(opened, MAX_CONFIG_BYTES)).then(String, () => "");
  if (/^\s*\[(include|url)/im.test(config)) return [];
  const addresses = [...config.matchAll(/^\s*(?:push)?url\s*=(.*)/gim)].map(([, text = ""]) => URL.parse(text.trim()));
  if (!addresses.every((url) => url && connectionFor(connections, url))) return [];
  return [...config.matchAll(/^\[remote "(.+)"\]/gm)].flatMap(([, name]) => name ?? []);
}
