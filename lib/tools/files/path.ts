import { mkdir, realpath } from "node:fs/promises";
import { posix } from "node:path";
import * as z from "zod";
import { sessionPath } from "@/lib/base/config";
import { type Location, locate } from "@/lib/files/confine";
import { refuseDenied } from "@/lib/files/denied";
import { trueSpelling } from "@/lib/files/near-names";
import type { Workspace } from "@/lib/files/workspace";
import { asSessionPath, SESSION_FOLDERS } from "@/lib/policy/session-paths";
import { filledText } from "@/lib/protocol/common";
import type { ToolContext } from "@/lib/tools/tool";

export const filePathArgument = filledText.describe("Relative to the workspace, or absolute within it, /tmp or $HOME.");

export const searchPathArgument = z.string().nullish().describe("Where to look. The whole workspace, unless given.");

type Context = Pick<ToolContext, "workspace" | "policy">;

/** A path that a model gave, with the folder that `real` starts from: the workspace, or one of the session's own. */
export interface Place extends Location {
  within: Workspace;
}

export async function placeOf(path: string, { workspace, policy }: Context): Promise<Place> {
  const own = asSessionPath(path, policy);
  if (!own) return { within: workspace, ...(await locate(workspace, path, { near: true })) };
  const { sessionId } = workspace;
  await mkdir(sessionPath(sessionId, own.folder), { recursive: true, mode: 0o700 });
  const root = await realpath(sessionPath(sessionId, own.folder));
  const mountedAt = policy.sandboxed ? SESSION_FOLDERS[own.folder] : root;
  const within: Workspace = {
    sessionId,
    id: null,
    kind: "private",
    root,
    readOnly: own.folder === "skills",
    mountedAt,
  };
  const location = await locate(within, own.path, { near: true });
  return { ...location, within, written: shownPath(within, location.written) };
}

export function shownPath({ mountedAt }: Workspace, path: string): string {
  return mountedAt ? posix.join(mountedAt, path) : path;
}

/** The call was judged earlier, and a link may have been changed since: this judges the path that will be opened. */
export async function locateReadable(path: string, context: Context): Promise<Place> {
  const place = await placeOf(path, context);
  refuseDenied("read", context.policy, place);
  return place;
}

/** The shell takes no near match, so the model needs the true spelling. */
export function withTrueName(output: string, { isNearMatch, real }: Location): string {
  if (!isNearMatch) return output;
  return `${trueSpelling(real)}\n${output}`;
}
