import { lstatSync, type Stats } from "node:fs";
import { lstat, readlink } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { PlainError } from "@/lib/base/plain-error";
import { type FileVersion, UNDO_LIMITS } from "@/lib/protocol/changes";
import { formatBytes } from "@/lib/protocol/files";
import { inParentOf, unless } from "./pinned-folder";
import { sha256Of } from "./stored-bytes";
import { keepContent, type Snapshot } from "./undo-store";
import { type WalkEntry, walk } from "./walk";
import type { Workspace } from "./workspace";
import { openIn, readStart, withFile } from "./workspace-files";

/** Left out even where no .gitignore says so. */
const INSTALLED_FOLDERS = new Set(["node_modules", ".venv", "__pycache__"]);
const FILES_AT_ONCE = 32;
const ENTRIES_BETWEEN_PAUSES = 500;

interface Sighting {
  path: string;
  stamp: string | null;
}

/** Reads and keeps only the files that differ from `previous`. */
export async function takeSnapshot(
  workspace: Workspace,
  previous: Snapshot | null,
  signal?: AbortSignal,
): Promise<Snapshot> {
  const snapshot: Snapshot = { files: [], folders: [], leftOut: [] };
  const sightings = await survey(workspace, snapshot);
  if (!sightings) {
    const limits = `${UNDO_LIMITS.files.toLocaleString("en")} files or ${formatBytes(UNDO_LIMITS.totalBytes)}`;
    return { files: [], folders: [], leftOut: [], problem: `The workspace has over ${limits} that are not ignored.` };
  }
  const known = new Map(previous?.files.map((file) => [file.path, file]));
  const unread: Sighting[] = [];
  for (const sighting of sightings) {
    const file = known.get(sighting.path);
    if (file && sighting.stamp !== null && file.stamp === sighting.stamp) snapshot.files.push(file);
    else unread.push(sighting);
  }
  const keep = async ({ path, stamp }: Sighting): Promise<void> => {
    const read = await readVersion(workspace, path).catch(() => "unreadable" as const);
    if (read === null) return;
    if (read === "unreadable") return void snapshot.leftOut.push({ path, reason: "unreadable" });
    await keepContent(workspace.sessionId, read.version.sha256, read.bytes);
    snapshot.files.push({ path, stamp, ...read.version });
  };
  for (let at = 0; at < unread.length; at += FILES_AT_ONCE) {
    signal?.throwIfAborted();
    await Promise.all(unread.slice(at, at + FILES_AT_ONCE).map(keep));
  }
  return snapshot;
}

/** Lists the files to keep, noting folders and what is left out in `snapshot`. Null if there is too much. */
async function survey(workspace: Workspace, snapshot: Snapshot): Promise<Sighting[] | null> {
  const sightings: Sighting[] = [];
  let totalBytes = 0;
  const enters = (folder: WalkEntry): boolean => {
    const ignored = INSTALLED_FOLDERS.has(folder.name) || folder.isIgnored();
    if (ignored) snapshot.leftOut.push({ path: folder.path, reason: "ignored" });
    else snapshot.folders.push(folder.path);
    return !ignored;
  };
  const onUnreadable = (path: string): void => void snapshot.leftOut.push({ path, reason: "unreadable" });
  for await (const { folder, name, path, kind } of walk(workspace.root, "", { enters, onUnreadable })) {
    if (kind === "folder") continue;
    // Several times faster than the promise, which matters here; the pauses below keep the worker responsive.
    const stats = lstatSync(folder.pathOf(name), { throwIfNoEntry: false });
    if (!stats) continue;
    if (stats.size > UNDO_LIMITS.fileBytes) {
      snapshot.leftOut.push({ path, reason: "too_large", stamp: stampOf(stats) });
      continue;
    }
    sightings.push({ path, stamp: isSettled(stats) ? stampOf(stats) : null });
    totalBytes += stats.size;
    if (sightings.length > UNDO_LIMITS.files || totalBytes > UNDO_LIMITS.totalBytes) return null;
    if (sightings.length % ENTRIES_BETWEEN_PAUSES === 0) await setImmediate();
  }
  return sightings;
}

/** The change time, unlike the modification time, cannot be set back by a command. */
function stampOf({ ino, size, ctimeMs }: Stats): string {
  return `${ino}-${size}-${ctimeMs}`;
}

/** A second write within one tick of the file system's clock would leave the stamp as it is. */
function isSettled({ ctimeMs }: Stats): boolean {
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  return Date.now() - ctimeMs > tickMs;
}

/** What is at a path now, never looking through a link. Null for nothing, or a folder; throws if it cannot be kept. */
export function readVersion(
  workspace: Workspace,
  path: string,
): Promise<{ version: FileVersion; bytes: Buffer } | null> {
  return inParentOf(workspace.root, path, async (folder, name) => {
    const stats = await lstat(folder.pathOf(name));
    if (stats.isDirectory()) return null;
    if (stats.size > UNDO_LIMITS.fileBytes) throw new PlainError(`${path} is too large to keep.`);
    const kind: FileVersion["kind"] = stats.isSymbolicLink() ? "link" : "file";
    const bytes =
      kind === "link"
        ? await readlink(folder.pathOf(name), "buffer")
        : await withFile(openIn(folder, name), (opened) => readStart(opened, UNDO_LIMITS.fileBytes));
    return { bytes, version: { kind, sha256: sha256Of(bytes), size: bytes.length, mode: stats.mode & 0o777 } };
  }).catch(unless("ENOENT", "ENOTDIR", "ELOOP"));
}
