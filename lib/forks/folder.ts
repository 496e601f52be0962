import { lutimesSync, mkdirSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { codeOf } from "@/lib/base/plain-error";
import {
  type Entry,
  inChild,
  isContent,
  removeEntry,
  setMode,
  statIn,
  visitTree,
  writeEntry,
} from "@/lib/changes/tree";
import { chunksOf, unreadVersion } from "@/lib/changes/versions";
import { pacer } from "@/lib/files/pacer";
import { inParentOf, type PinnedFolder } from "@/lib/files/pinned-folder";
import { namesIn, onDisk } from "@/lib/files/raw-names";
import { MB, requireDiskSpace } from "@/lib/storage/disk";
import { findSecrets } from "@/lib/storage/secrets-in-files";
import type { Copy } from "./copy";

const BYTES_BETWEEN_DISK_CHECKS = 16 * MB;
/** The source's commands may be at work while it is copied. */
const VANISHED = ["ENOENT", "ENOTDIR", "ELOOP", "EINVAL"];

/** Copies a folder with its modes and times, and follows no link. Gives the paths that could not be read. */
export async function copyFolder(from: string, to: string): Promise<string[]> {
  const unreadable: string[] = [];
  const pace = pacer();
  let unchecked = 0;

  async function* whileThereIsRoom(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      yield chunk;
      unchecked += chunk.length;
      if (unchecked < BYTES_BETWEEN_DISK_CHECKS) continue;
      unchecked = 0;
      await requireDiskSpace();
    }
  }

  async function copyOne(source: PinnedFolder, target: PinnedFolder, name: string, path: string): Promise<void> {
    const stats = statIn(source, name);
    if (stats?.isDirectory()) {
      mkdirSync(onDisk(target.pathOf(name)));
      await inChild(source, name, (inner) => inChild(target, name, (made) => copyAll(inner, made, `${path}/`)));
      setMode(target, name, (stats.mode & 0o777) | 0o700);
    } else if (stats && isContent(stats)) {
      const version = unreadVersion(stats);
      await writeEntry(target, name, version, whileThereIsRoom(chunksOf(source, name, version.kind)));
      lutimesSync(onDisk(target.pathOf(name)), stats.atimeMs / 1000, stats.mtimeMs / 1000);
    }
  }

  async function copyAll(source: PinnedFolder, target: PinnedFolder, prefix: string): Promise<void> {
    for (const name of namesIn(source.pathOf("."))) {
      await copyOne(source, target, name, prefix + name).catch((error: unknown) => {
        if (codeOf(error) === "EACCES") unreadable.push(prefix + name);
        else if (!VANISHED.includes(codeOf(error) ?? "")) throw error;
        return removeEntry(target, name);
      });
      await pace();
    }
  }

  await mkdir(to, { recursive: true, mode: 0o700 });
  await inParentOf(from, ".", (source) => inParentOf(to, ".", (target) => copyAll(source, target, "")));
  return unreadable;
}

/** Visits all that a folder holds. */
export function visitFolder(root: string, visit: (entry: Entry) => Promise<void> | void): Promise<void> {
  return inParentOf(root, ".", async (folder) => {
    for (const name of namesIn(folder.pathOf("."))) {
      const stats = statIn(folder, name);
      if (stats) await visitTree({ folder, name, path: name, stats }, visit);
    }
  });
}

export async function holdsSecret({ secrets }: Copy, chunks: AsyncIterable<Buffer>): Promise<boolean> {
  return (await findSecrets(chunks, secrets)).names.length > 0;
}

/** Takes out of the copy what its maker could not have downloaded from the source, and gives the paths. */
export async function removeWithheld(copy: Copy, root: string): Promise<string[]> {
  const found: string[] = [];
  await visitFolder(root, async ({ folder, name, path, stats }) => {
    if (found.length > 0 && path.startsWith(`${found.at(-1)}/`)) return;
    if (copy.isWithheld({ written: path, real: path }, stats.isDirectory())) found.push(path);
    else if (stats.isFile() && (await holdsSecret(copy, chunksOf(folder, name, "file")))) found.push(path);
  });
  for (const path of found) await inParentOf(root, path, removeEntry);
  return found;
}
