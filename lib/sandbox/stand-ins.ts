import { lstat, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { DeniedPath } from "./denied-paths";
import type { Variables } from "./environment";
import { isWithin } from "./paths";

/** Where the folder of stand-ins appears, for git to find its two lists. */
export const STAND_INS_MOUNT = "/sandbox/hidden";

/**
 * Git would take an empty stand-in for a change and commit it. So an untracked one is ignored, and a tracked one is
 * "cleaned" into what the index already holds.
 */
export const GIT_SETTINGS_FOR_STAND_INS: Variables = {
  "core.excludesFile": `${STAND_INS_MOUNT}/exclude`,
  "core.attributesFile": `${STAND_INS_MOUNT}/attributes`,
  "filter.hidden.clean": "git cat-file blob :0:%f",
};

/** Lists what git tracks, with no setting that runs a program. Its output is for `makeStandIns`. */
export const LIST_TRACKED = "git -c core.fsmonitor=false -c 'safe.directory=*' ls-files --stage -z 2>/dev/null";

export function standInPath(folder: string, path: string): string {
  return join(folder, "tree", path);
}

/** Matches the one path, in a list of either kind. */
function patternOf({ path, isDirectory }: DeniedPath): string {
  const literal = path.replace(/[\\*?[]/g, "\\$&").replace(/\s/g, (space) => "?".repeat(Buffer.byteLength(space)));
  return `/${literal}${isDirectory ? "/**" : ""}`;
}

async function makeEmptyFile(path: string, executable: boolean): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, "", { mode: executable ? 0o755 : 0o644 });
}

/** Fills `folder` with an empty twin of each hidden path. A hidden folder keeps its tracked names, or git would see deletions. */
export async function makeStandIns(
  folder: string,
  root: string,
  hidden: DeniedPath[],
  trackedListing: string,
): Promise<void> {
  for (const { path, isDirectory } of hidden) {
    if (isDirectory) await mkdir(standInPath(folder, path), { recursive: true });
    else await makeEmptyFile(standInPath(folder, path), await isExecutable(join(root, path)));
  }
  const twinFolders = hidden.filter(({ isDirectory }) => isDirectory).map(({ path }) => standInPath(folder, path));
  for (const [, mode, path = ""] of trackedListing.matchAll(/(100\d{3}) \w+ \d\t([^\0]+)\0/g)) {
    const twin = standInPath(folder, path);
    const belongs = twinFolders.some((twinFolder) => twin !== twinFolder && isWithin(twinFolder, twin));
    if (belongs) await makeEmptyFile(twin, mode === "100755");
  }
  const patterns = hidden.map(patternOf);
  await writeFile(join(folder, "exclude"), patterns.join("\n"));
  await writeFile(join(folder, "attributes"), patterns.map((pattern) => `${pattern} filter=hidden`).join("\n"));
}

async function isExecutable(path: string): Promise<boolean> {
  const stats = await lstat(path).catch(() => null);
  return ((stats?.mode ?? 0) & 0o100) !== 0;
}
