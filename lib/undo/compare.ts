import { parentsOf } from "@/lib/changes/git/repositories";
import { isSameVersion } from "@/lib/changes/versions";
import type { ChangedFile, FileVersion, LeftOut, OldFolder, PathChange } from "@/lib/protocol/changes";
import type { Snapshot } from "./store";

export interface Difference {
  changes: PathChange[];
  newFolders: string[];
  oldFolders: OldFolder[];
  leftOut: LeftOut[];
}

export const NO_DIFFERENCE: Difference = { changes: [], newFolders: [], oldFolders: [], leftOut: [] };

/** Paths that either snapshot left out are skipped, or a folder that stops being ignored would look newly added. */
export function unseenBy(before: Snapshot, after: Snapshot): (path: string) => boolean {
  const unseen = new Set([...before.leftOut, ...after.leftOut].map(({ path }) => path));
  return (path) => /(^|\/)\.git(\/|$)/.test(path) || [path, ...parentsOf(path)].some((each) => unseen.has(each));
}

export function compareSnapshots(before: Snapshot, after: Snapshot): Difference {
  const isUnseen = unseenBy(before, after);
  const [old, now] = [versionsOf(before), versionsOf(after)];
  const changes = [...new Set([...old.keys(), ...now.keys()])]
    .map((path) => ({ path, before: old.get(path) ?? null, after: now.get(path) ?? null }))
    .filter((change) => !isSameVersion(change.before, change.after) && !isUnseen(change.path));
  const [known, remaining] = [new Set(before.folders), new Set(after.folders)];
  // A folder that held files comes back with them. A snapshot has no modes of folders, so an empty one gets the usual.
  const filled = new Set(before.files.flatMap(({ path }) => parentsOf(path)));
  const gone = before.folders.filter((path) => !remaining.has(path) && !filled.has(path) && !isUnseen(path));
  return {
    changes,
    newFolders: after.folders.filter((folder) => !known.has(folder) && !isUnseen(folder)),
    oldFolders: gone.map((path) => ({ path, mode: 0o755 })),
    leftOut: leftOutBetween(before, after),
  };
}

function versionsOf({ files }: Snapshot): Map<string, FileVersion> {
  return new Map(files.map(({ path, kind, sha256, size, mode }) => [path, { kind, sha256, size, mode }]));
}

/** A file that is too large to keep is reported only if it changed. Of an ignored folder, only its loss is seen. */
function leftOutBetween(before: Snapshot, after: Snapshot): LeftOut[] {
  const [old, now] = [stampsOf(before), stampsOf(after)];
  const isGone = (path: string): boolean =>
    !now.has(path) && !after.leftOut.some((other) => path.startsWith(`${other.path}/`));
  return [...before.leftOut, ...after.leftOut].flatMap(({ path, reason, stamp }): LeftOut[] => {
    if (isGone(path)) return [{ path, reason, change: "deleted" }];
    if (stamp === undefined) return [{ path, reason }];
    return old.get(path) === now.get(path) ? [] : [{ path, reason, change: old.has(path) ? "modified" : "added" }];
  });
}

/** Every path that a snapshot knows of. Only a file that was too large has a stamp here. */
function stampsOf({ files, folders, leftOut }: Snapshot): Map<string, string | undefined> {
  const stamps = new Map<string, string | undefined>(leftOut.map(({ path, stamp }) => [path, stamp]));
  for (const path of [...folders, ...files.map((file) => file.path)]) stamps.set(path, undefined);
  return stamps;
}

export function kindOfChange({ before, after }: Record<"before" | "after", object | null>): ChangedFile["change"] {
  return before === null ? "added" : after === null ? "deleted" : "modified";
}

/** What the turn is known to have changed, and undo cannot put back. */
export function notKeptCount({ leftOut }: Pick<Difference, "leftOut">): number {
  return leftOut.filter(({ reason, change }) => reason === "too_large" || change).length;
}

/** Joins two stretches of one turn. What others changed between them stays out, or is marked where it overlaps. */
export function joinDifferences(earlier: Difference, later: Difference): Difference {
  const changes = new Map(earlier.changes.map((change) => [change.path, change]));
  for (const change of later.changes) {
    const first = changes.get(change.path);
    const interleaved = change.interleaved || (first && !isSameVersion(first.after, change.before));
    changes.set(change.path, { ...(first ?? change), after: change.after, ...(interleaved && { interleaved }) });
  }
  const [made, removed] = [new Set(earlier.newFolders), new Set(earlier.oldFolders.map(({ path }) => path))];
  const leftOut = new Map(earlier.leftOut.map((item) => [item.path, item]));
  for (const item of later.leftOut) {
    const wasAdded = leftOut.get(item.path)?.change === "added";
    if (wasAdded && item.change === "deleted") leftOut.delete(item.path);
    else if (!wasAdded) leftOut.set(item.path, item);
  }
  return {
    changes: [...changes.values()]
      .filter(({ before, after }) => !isSameVersion(before, after))
      .sort((a, b) => (a.path < b.path ? -1 : 1)),
    newFolders: [...new Set([...made, ...later.newFolders.filter((path) => !removed.has(path))])],
    oldFolders: [
      ...earlier.oldFolders,
      ...later.oldFolders.filter(({ path }) => !made.has(path) && !removed.has(path)),
    ],
    leftOut: [...leftOut.values()],
  };
}

export function partOf(difference: Difference, includes: (path: string) => boolean): Difference {
  return {
    changes: difference.changes.filter(({ path }) => includes(path)),
    newFolders: difference.newFolders.filter(includes),
    oldFolders: difference.oldFolders.filter(({ path }) => includes(path)),
    leftOut: difference.leftOut.filter(({ path }) => includes(path)),
  };
}

/** What people are shown. Git's bookkeeping is not, unless moving a ref is all that the turn did. */
export function listedChanges(changes: PathChange[]): PathChange[] {
  const files = changes.filter(({ git }) => !git);
  const isRef = ({ path, git = "" }: PathChange): boolean =>
    /^\/(HEAD$|refs\/|packed-refs$|config$)/.test(path.slice(git.length));
  return files.length > 0 ? files : changes.filter(isRef);
}
