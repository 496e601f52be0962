import { createHash } from "node:crypto";
import { closeSync, fstatSync, openSync, readlinkSync, readSync, type Stats } from "node:fs";
import { pacer } from "@/lib/files/pacer";
import { type PinnedFolder, READ_FLAGS } from "@/lib/files/pinned-folder";
import { onDisk } from "@/lib/files/raw-names";
import type { FileVersion } from "@/lib/protocol/changes";
import { entriesDigest } from "./git/index-file";

/** A file or link as a change set saw it. */
export interface Version extends Omit<FileVersion, "sha256"> {
  /** Null if it was not read: it is huge, or one of very many in a folder that a tool can make again. */
  sha256: string | null;
  /** While this is the same, so is the content. */
  stamp: string;
}

const CHUNK_BYTES = 1024 * 1024;
const pace = pacer();

/** The change time, unlike the modification time, cannot be set back by a command. */
export function stampOf({ ino, size, ctimeMs }: Stats): string {
  return `${ino}-${size}-${ctimeMs}`;
}

export function unreadVersion(stats: Stats): Version {
  const kind = stats.isSymbolicLink() ? "link" : "file";
  return { kind, sha256: null, size: stats.size, mode: stats.mode & 0o777, stamp: stampOf(stats) };
}

export function isRead(version: Version): version is Version & FileVersion {
  return version.sha256 !== null;
}

/** As it is stored, without what holds only on this disk. */
export function plainVersion({ kind, sha256, size, mode, entries }: FileVersion): FileVersion {
  return { kind, sha256, size, mode, entries };
}

type Comparable = Pick<Version, "kind" | "sha256" | "mode" | "entries"> | null;

export function hasSameContent(a: Comparable, b: Comparable): boolean {
  if (!a || !b) return a === b;
  return a.kind === b.kind && a.sha256 !== null && (a.entries ?? a.sha256) === (b.entries ?? b.sha256);
}

export function isSameVersion(a: Comparable, b: Comparable): boolean {
  return hasSameContent(a, b) && a?.mode === b?.mode;
}

/**
 * A file's bytes, or a link's target. Reading blocks, which is much faster for many small files, but lets others have turns.
 * With `reused`, each chunk overwrites the one before.
 */
export async function* chunksOf(
  folder: PinnedFolder,
  name: string,
  kind: Version["kind"],
  reused?: Buffer,
): AsyncGenerator<Buffer> {
  const path = onDisk(folder.pathOf(name));
  if (kind === "link") return yield readlinkSync(path, "buffer");
  const descriptor = openSync(path, READ_FLAGS);
  try {
    const stats = fstatSync(descriptor);
    for (let left = stats.isFile() ? stats.size : 0; left > 0; await pace()) {
      const chunk = reused?.subarray(0, left) ?? Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
      const count = readSync(descriptor, chunk);
      if (count === 0) return;
      left -= count;
      yield chunk.subarray(0, count);
    }
  } finally {
    closeSync(descriptor);
  }
}

export async function bytesOf(chunks: AsyncIterable<Buffer> | Buffer[]): Promise<Buffer> {
  const all: Buffer[] = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

/** Reads the entry that `version` describes. */
export async function readVersion(
  folder: PinnedFolder,
  name: string,
  version: Version,
): Promise<Version & FileVersion> {
  const hash = createHash("sha256");
  const mayBeIndex = name === "index" && version.size < 256 * CHUNK_BYTES;
  const chunks: Buffer[] = [];
  // Fresh chunks of a large file would pile up faster than they are collected.
  const reused = version.size > CHUNK_BYTES && !mayBeIndex ? Buffer.allocUnsafe(CHUNK_BYTES) : undefined;
  for await (const chunk of chunksOf(folder, name, version.kind, reused)) {
    hash.update(chunk);
    if (mayBeIndex) chunks.push(chunk);
  }
  return {
    ...version,
    sha256: hash.digest("hex"),
    entries: mayBeIndex ? await entriesDigest(Buffer.concat(chunks)) : undefined,
  };
}
