import { type Dirent, readdirSync } from "node:fs";
import { type IgnoreRules, isIgnored, withRulesOf } from "./ignore-rules";
import { pacer } from "./pacer";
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
  const pace = pacer();
  for (const entry of walkFolder(await PinnedFolder.open(root, start), start && `${start}/`, rules, options)) {
    yield entry;
    await pace();
  }
}

async function rulesAbove(root: string, start: string): Promise<IgnoreRules> {
  let rules: IgnoreRules = [];
  let prefix = "";
  for (const name of start.split("/").filter(Boolean)) {
    const folder = await PinnedFolder.open(root, prefix);
    rules = withRulesOf(folder, prefix, rules);
    folder.close();
    if (isIgnored(rules, prefix + name, true)) rules = [];
    prefix += `${name}/`;
  }
  return rules;
}

function* walkFolder(
  folder: PinnedFolder,
  prefix: string,
  outer: IgnoreRules,
  options: WalkOptions,
): Generator<WalkEntry> {
  try {
    const listing = readdirSync(folder.pathOf("."), { withFileTypes: true });
    const hasRules = listing.some(({ name }) => name === ".gitignore");
    const rules = hasRules ? withRulesOf(folder, prefix, outer) : outer;
    for (const item of listing.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const kind = kindOf(item);
      if (!kind || item.name.toLowerCase() === ".git") continue;
      const path = prefix + item.name;
      const entry = { folder, name: item.name, path, kind, isIgnored: () => isIgnored(rules, path, kind === "folder") };
      yield entry;
      if (kind !== "folder" || !options.enters(entry)) continue;
      const child = path.split("/").length > MAX_DEPTH ? null : tryToEnter(folder, item.name);
      if (child) yield* walkFolder(child, `${path}/`, rules, options);
      else options.onUnreadable?.(path);
    }
  } finally {
    folder.close();
  }
}

function tryToEnter(folder: PinnedFolder, name: string): PinnedFolder | null {
  try {
    return folder.child(name);
  } catch (error) {
    return unless("ENOENT", "ENOTDIR", "ELOOP", "EACCES", "EPERM", "ENAMETOOLONG")(error);
  }
}

export function kindOf(item: Pick<Dirent, "isFile" | "isDirectory" | "isSymbolicLink">): WalkEntry["kind"] | null {
  if (item.isFile()) return "file";
  if (item.isDirectory()) return "folder";
  return item.isSymbolicLink() ? "link" : null;
}
