import {
  chmodSync,
  closeSync,
  fchmodSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  openSync,
  rmdirSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { lchown } from "node:fs/promises";
import { posix } from "node:path";
import { pacer } from "@/lib/files/pacer";
import { CREATE_FLAGS, PinnedFolder, unless, unlessAbsent } from "@/lib/files/pinned-folder";
import { namesIn, onDisk } from "@/lib/files/raw-names";
import { bytesOf, chunksOf, readVersion, unreadVersion, type Version } from "./versions";

const SEARCHED_BYTES = 128 * 1024;

const pace = pacer();

export function statIn(folder: PinnedFolder, name: string): Stats | null {
  return lstatSync(onDisk(folder.pathOf(name)), { throwIfNoEntry: false }) ?? null;
}

/** Pipes, sockets and devices are no part of a change set. */
export const isContent = (stats: Stats): boolean => stats.isFile() || stats.isSymbolicLink();

export async function inChild<T>(
  folder: PinnedFolder,
  name: string,
  work: (child: PinnedFolder) => Promise<T>,
): Promise<T> {
  const child = folder.child(name);
  try {
    return await work(child);
  } finally {
    child.close();
  }
}

/** Reaches entries by path, never through a link. It keeps the last folder open, so it is for one task at a time. */
export class Tree {
  #last: { path: string; folder: PinnedFolder } | null = null;

  constructor(readonly root: string) {}

  /** Good until the next call. Null if there is no such folder. */
  async folder(path: string): Promise<PinnedFolder | null> {
    if (this.#last?.path === path) return this.#last.folder;
    this.close();
    const folder = await PinnedFolder.open(this.root, path).catch(unlessAbsent);
    this.#last = folder && { path, folder };
    return folder;
  }

  /** The folder that holds `path`, and its name there. */
  async locate(path: string): Promise<[PinnedFolder, string]> {
    const folder = await this.folder(posix.dirname(path));
    if (!folder) throw Object.assign(new Error(`The folder of ${path} is gone.`), { code: "ENOENT" });
    return [folder, posix.basename(path)];
  }

  async stat(path: string): Promise<Stats | null> {
    await pace();
    const folder = await this.folder(posix.dirname(path));
    return folder && statIn(folder, posix.basename(path));
  }

  async read(path: string, version: Version): ReturnType<typeof readVersion> {
    return readVersion(...(await this.locate(path)), version);
  }

  async *chunks(path: string, kind: Version["kind"]): AsyncGenerator<Buffer> {
    yield* chunksOf(...(await this.locate(path)), kind);
  }

  /** Null unless it is a regular file of at most `limit` bytes. */
  async smallFile(path: string, limit: number): Promise<Buffer | null> {
    const stats = await this.stat(path);
    return stats?.isFile() && stats.size <= limit ? bytesOf(this.chunks(path, "file")) : null;
  }

  /** Those of `sought` that a regular file holds. Fresh memory for a large one would cost more than the search. */
  async search(path: string, sought: Buffer[]): Promise<Buffer[]> {
    if (!(await this.stat(path))?.isFile()) return [];
    const overlap = Math.max(1, ...sought.map(({ length }) => length));
    const found = new Set<Buffer>();
    let tail = Buffer.alloc(0);
    for await (const chunk of chunksOf(...(await this.locate(path)), "file", Buffer.allocUnsafe(SEARCHED_BYTES))) {
      const seam = Buffer.concat([tail, chunk.subarray(0, overlap)]);
      for (const bytes of sought) if (seam.includes(bytes) || chunk.includes(bytes)) found.add(bytes);
      tail = Buffer.from(chunk.subarray(-overlap));
    }
    return [...found];
  }

  close(): void {
    this.#last?.folder.close();
    this.#last = null;
  }
}

export async function withTree<T>(root: string, work: (tree: Tree) => Promise<T>): Promise<T> {
  const tree = new Tree(root);
  try {
    return await work(tree);
  } finally {
    tree.close();
  }
}

export interface Entry {
  folder: PinnedFolder;
  name: string;
  path: string;
  stats: Stats;
}

/** Visits an entry and all below it, each folder before what it holds. */
export async function visitTree(entry: Entry, visit: (entry: Entry) => Promise<void> | void): Promise<void> {
  await visit(entry);
  await pace();
  if (!entry.stats.isDirectory()) return;
  await inChild(entry.folder, entry.name, async (folder) => {
    for (const name of namesIn(folder.pathOf("."))) {
      const stats = statIn(folder, name);
      if (stats) await visitTree({ folder, name, path: `${entry.path}/${name}`, stats }, visit);
    }
  });
}

/** Follows no link, which `chmod` would. A folder keeps its setgid and sticky bits, by which a team shares it. */
export function setMode(folder: PinnedFolder, name: string, mode: number): void {
  folder.withEntry(name, (path, stats) => chmodSync(path, mode | (stats.isDirectory() ? stats.mode & 0o3000 : 0)));
}

/** Where the server may. */
export function giveOwnerOf({ uid, gid }: Stats, folder: PinnedFolder, name: string): Promise<unknown> | undefined {
  if (uid === process.getuid?.() && gid === process.getgid?.()) return;
  return lchown(onDisk(folder.pathOf(name)), uid, gid).catch(unless("EPERM", "EINVAL"));
}

/** Makes a file or a link that must not exist yet. */
export async function writeEntry(
  folder: PinnedFolder,
  name: string,
  { kind, mode }: { kind: Version["kind"]; mode?: number },
  content: AsyncIterable<Buffer> | Buffer[],
): Promise<void> {
  const path = onDisk(folder.pathOf(name));
  if (kind === "link") return symlinkSync(await bytesOf(content), path);
  const descriptor = openSync(path, CREATE_FLAGS);
  try {
    if (mode !== undefined) fchmodSync(descriptor, mode);
    for await (const chunk of content) writeFileSync(descriptor, chunk);
  } finally {
    closeSync(descriptor);
  }
}

/** Copies with modes and times, for when a rename cannot cross disks. */
export async function copyEntry(from: PinnedFolder, name: string, to: PinnedFolder, newName: string): Promise<void> {
  const stats = statIn(from, name);
  if (!stats) return;
  if (stats.isDirectory()) {
    mkdirSync(onDisk(to.pathOf(newName)));
    await inChild(from, name, (source) =>
      inChild(to, newName, async (target) => {
        for (const inner of namesIn(source.pathOf("."))) await copyEntry(source, inner, target, inner);
      }),
    );
    setMode(to, newName, stats.mode & 0o1777);
  } else {
    const version = unreadVersion(stats);
    await writeEntry(to, newName, version, chunksOf(from, name, version.kind));
  }
  await giveOwnerOf(stats, to, newName);
  lutimesSync(onDisk(to.pathOf(newName)), stats.atimeMs / 1000, stats.mtimeMs / 1000);
  await pace();
}

/** Removes an entry and all below it, without following a link that a command swaps in meanwhile. */
export async function removeEntry(folder: PinnedFolder, name: string): Promise<void> {
  const stats = statIn(folder, name);
  if (!stats) return;
  if (!stats.isDirectory()) return unlinkSync(onDisk(folder.pathOf(name)));
  if ((stats.mode & 0o700) !== 0o700) setMode(folder, name, 0o700);
  await inChild(folder, name, async (child) => {
    for (const inner of namesIn(child.pathOf("."))) {
      await removeEntry(child, inner);
      await pace();
    }
  });
  rmdirSync(onDisk(folder.pathOf(name)));
}
