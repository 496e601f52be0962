import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { shellWord } from "@/lib/text/shell-word";
import type { DeniedPath } from "./denied-paths";
import type { Variables } from "./environment";

/** Where the folder of stand-ins appears, for git to find its settings. */
export const STAND_INS_MOUNT = "/sandbox/hidden";
export const WRAPPER_FOLDER = `${STAND_INS_MOUNT}/bin`;

export interface TrackedFile {
  /** From the workspace. */
  path: string;
  executable: boolean;
  /** As the index remembers it. */
  size: number;
}

/** A repository that has hidden paths in its working tree. */
export interface Repository {
  /** From the workspace. */
  folder: string;
  gitFolder: string;
  hidden: DeniedPath[];
  tracked: TrackedFile[];
}

/** With no setting that runs a program. */
const GIT = "git -c core.fsmonitor=false -c 'safe.directory=*' --literal-pathspecs";
const SEPARATOR = "\0\0\0";

/** Only git can say what it tracks, so `runApart` asks it in a sandbox of its own. */
export async function findRepositories(
  root: string,
  hidden: DeniedPath[],
  runApart: (script: string) => Promise<string>,
): Promise<Repository[]> {
  const byFolder = new Map<string, DeniedPath[]>();
  for (const entry of hidden) {
    let folder = dirname(entry.path);
    while (folder !== "." && !existsSync(join(root, folder, ".git"))) folder = dirname(folder);
    if (existsSync(join(root, folder, ".git"))) byFolder.set(folder, [...(byFolder.get(folder) ?? []), entry]);
  }
  if (!byFolder.size) return [];
  const scripts = [...byFolder].map(([folder, entries]) => {
    const git = `${GIT} -C ${shellWord(folder)}`;
    const paths = entries.map(({ path }) => shellWord(relative(folder, path) || ".")).join(" ");
    return `${git} rev-parse --absolute-git-dir; ${git} ls-files --stage --debug -z -- ${paths}; printf '\\0\\0\\0'`;
  });
  const listings = (await runApart(`exec 2>/dev/null; ${scripts.join("; ")}`)).split(SEPARATOR);
  return [...byFolder].map(([folder, entries], index) => {
    const listing = listings[index] ?? "";
    const files = listing.matchAll(/^(100\d{3}) \w+ \d\t([^\0]+)\0[^\0]*?size: (\d+)/gm);
    const tracked = [...files].map(([, mode, path = "", size]) => ({
      path: join(folder, path),
      executable: mode === "100755",
      size: Number(size),
    }));
    return { folder, gitFolder: listing.split("\n", 1).join(""), hidden: entries, tracked };
  });
}

function asPattern(text: string): string {
  return text.replace(/[\\*?[]/g, "\\$&").replace(/\s/g, (space) => "?".repeat(Buffer.byteLength(space)));
}

/** Each matches one path, in a list of ignores or of attributes. */
function patternsOf(hidden: DeniedPath[], folder: string): string[] {
  return hidden.map(({ path, isDirectory }) => `/${asPattern(relative(folder, path))}${isDirectory ? "/**" : ""}`);
}

/** For what rules hide but is not on disk, such as a tracked file that someone has deleted. */
function withoutDiffs(ignores: string[]): string[] {
  return ignores.flatMap((ignore) => {
    const pattern = ignore.trim().replace(/\/$/, "").replace(/\\?\s/g, "?");
    // Unlike an ignore, an attribute of a folder does not reach its files.
    return [`${pattern} -diff`, `${pattern.includes("/") ? "" : "**/"}${pattern}/** -diff`];
  });
}

/**
 * Git would take a stand-in for a change and commit it. So an untracked one is ignored, and a tracked one is "cleaned"
 * into what the index already holds. `-diff` keeps its lines out of the diffs of past commits too.
 */
export async function settingsForGit(
  standIns: string,
  mountedAt: string,
  hidden: DeniedPath[],
  hidingPatterns: string[],
  repositories: Repository[],
): Promise<Variables> {
  const save = async (name: string, lines: string[]): Promise<string> => {
    await writeFile(join(standIns, name), lines.join("\n"));
    return `${STAND_INS_MOUNT}/${name}`;
  };
  const undiffed = withoutDiffs(hidingPatterns);
  const settings: Variables = {
    "core.attributesFile": await save("attributes", undiffed),
    // For a repository that the command itself makes.
    "core.excludesFile": await save("exclude", patternsOf(hidden, ".")),
    "filter.hidden.clean": "git cat-file blob :0:%f",
  };
  for (const [index, { folder, gitFolder, hidden: own }] of repositories.entries()) {
    if (!gitFolder) continue;
    const patterns = patternsOf(own, folder);
    const attributes = [...undiffed, ...patterns.map((pattern) => `${pattern} filter=hidden -diff`)];
    settings[`includeIf.gitdir:${asPattern(gitFolder)}.path`] = await save(`config-${index}`, [
      "[core]",
      `excludesFile = ${await save(`exclude-${index}`, patterns)}`,
      `attributesFile = ${await save(`attributes-${index}`, attributes)}`,
    ]);
  }
  const tracking = repositories.filter(({ tracked }) => tracked.length);
  if (tracking.length) await writeWrapper(standIns, mountedAt, tracking);
  return settings;
}

/**
 * `reset --hard` and its kin rewrite, unread, any file whose inode is new to the index. A refresh tells it of the stand-ins.
 * `stash` would rewrite one that has a staged change, and fail half way. So that change leaves the index while it runs.
 */
async function writeWrapper(standIns: string, mountedAt: string, repositories: Repository[]): Promise<void> {
  const inEach = (name: string): string =>
    repositories
      .map(({ folder, hidden }) => {
        const words = [join(mountedAt, folder), ...hidden.map(({ path }) => relative(folder, path) || ".")];
        return `${name} ${words.map(shellWord).join(" ")}`;
      })
      .join("; ");
  const script = `#!/bin/bash
PATH=\${PATH//${WRAPPER_FOLDER.replaceAll("/", "\\/")}:/}
declare -A entries
at() { git --literal-pathspecs -C "$@" 2>/dev/null; }
refresh() { at "$1" update-index -q --unmerged --refresh >/dev/null; }
unstage() {
  mapfile -d '' staged < <(at "$1" diff --cached --name-only --no-renames --diff-filter=AM -z -- "\${@:2}")
  ((\${#staged[@]})) || return
  entries[$1]=$(at "$1" ls-files --stage -- "\${staged[@]}")
  at "$1" reset -q -- "\${staged[@]}"
}
restage() { for folder in "\${!entries[@]}"; do at "$folder" update-index --index-info <<<"\${entries[$folder]}"; done; }
for word; do
  case $word in reset | checkout* | restore | switch | read-tree | stash | merge | rebase | pull | cherry-pick | revert | am)
    if [[ $word == stash && ! $past_subcommand ]]; then trap restage EXIT; ${inEach("unstage")}; fi
    ${inEach("refresh")}
    break
  esac
  [[ $word == -* || $before == -[Cc] ]] || past_subcommand=1
  before=$word
done
((\${#entries[@]})) || exec git "$@"
git "$@"
`;
  await mkdir(join(standIns, "bin"));
  await writeFile(join(standIns, "bin/git"), script, { mode: 0o755 });
}
