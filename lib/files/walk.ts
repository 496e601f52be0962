import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { type IgnoreRules, isIgnored, withRulesOf } from "./ignore-rules";
import { PinnedFolder, unless } from "./pinned-folder";

/** Each level holds a descriptor open. */
const MAX_DEPTH = 100;

export interface WalkEntry {
  /** Open until the walk moves on. */
  folder: PinnedFolder;
  name: string;
  path: string;
  kind: "file" | "link" | "folder";
  isIgnored(): boolean;
}

export interface WalkOptions {
  enters(folder: WalkEntry): boolean;
  onUnreadable?(path: string): void;
}

/**
 * Everything below `start`, in order of name, never through a link and never inside `.git`. Pipes, sockets and
 * devices are passed over. A `start` that is itself ignored was asked for by name, so outer ignore rules are dropped.
 */
export async function* walk(root: string, start: string, options: WalkOptions): AsyncGenerator<WalkEntry> {
  const rules = await rulesAbove(root, start);
  yield* walkFolder(await PinnedFolder.open(root, start), start && `${start}/`, rules, options);
}

async function rulesAbove(root: string, start: string): Promise<IgnoreRules> {
  let rules: IgnoreRules = [];
  let prefix = "";
  for (const name of start.split("/").filter(Boolean)) {
    const folder = await PinnedFolder.open(root, prefix);
    rules = await withRulesOf(folder, prefix, rules).finally(() => folder.close());
    if (isIgnored(rules, prefix + name, true)) rules = [];
    prefix += `${name}/`;
  }
  return rules;
}

async function* walkFolder(
  folder: PinnedFolder,
  prefix: string,
  outer: IgnoreRules,
  options: WalkOptions,
): AsyncGenerator<WalkEntry> {
  try {
    const listing = await readdir(folder.pathOf("."), { withFileTypes: true });
    const hasRules = listing.some(({ name }) => name === ".gitignore");
    const rules = hasRules ? await withRulesOf(folder, prefix, outer) : outer;
    for (const item of listing.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const kind = kindOf(item);
      if (!kind || item.name.toLowerCase() === ".git") continue;
      const path = prefix + item.name;
      const entry = { folder, name: item.name, path, kind, isIgnored: () => isIgnored(rules, path, kind === "folder") };
      yield entry;
      if (kind !== "folder" || !options.enters(entry)) continue;
      const child = path.split("/").length > MAX_DEPTH ? null : await folder.child(item.name).catch(unlessUnreadable);
      if (child) yield* walkFolder(child, `${path}/`, rules, options);
      else options.onUnreadable?.(path);
    }
  } finally {
    await folder.close();
  }
}

const unlessUnreadable = unless("ENOENT", "ENOTDIR", "ELOOP", "EACCES", "EPERM", "ENAMETOOLONG");

export function kindOf(item: Pick<Dirent, "isFile" | "isDirectory" | "isSymbolicLink">): WalkEntry["kind"] | null {
  if (item.isFile()) return "file";
  if (item.isDirectory()) return "folder";
  return item.isSymbolicLink() ? "link" : null;
}
