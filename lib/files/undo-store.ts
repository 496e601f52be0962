import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { sessionPath } from "@/lib/base/config";
import type { FileVersion, LeftOut } from "@/lib/protocol/changes";
import { unless } from "./pinned-folder";

/** The state of a workspace at one moment. The bytes are kept apart, once for each distinct content. */
export interface Snapshot {
  /** While a file's `stamp` is the same it need not be read again. It is null for one too fresh to be sure of. */
  files: (FileVersion & { path: string; stamp: string | null })[];
  folders: string[];
  leftOut: (LeftOut & { stamp?: string })[];
  /** Why there is nothing in it. */
  problem?: string;
}

function contentPath(sessionId: string, sha256: string): string {
  return sessionPath(sessionId, "undo", "contents", sha256);
}

function snapshotPath(sessionId: string, name: string): string {
  return sessionPath(sessionId, "undo", `${name}.json`);
}

export async function keepContent(sessionId: string, sha256: string, bytes: Buffer): Promise<void> {
  const path = contentPath(sessionId, sha256);
  if (!existsSync(path)) await writeWhole(path, bytes);
}

export function readContent(sessionId: string, { sha256 }: FileVersion): Promise<Buffer> {
  return readFile(contentPath(sessionId, sha256));
}

export function hasSnapshot(sessionId: string, name: string): boolean {
  return existsSync(snapshotPath(sessionId, name));
}

export async function readSnapshot(sessionId: string, name: string): Promise<Snapshot | null> {
  const json = await readFile(snapshotPath(sessionId, name), "utf8").catch(unless("ENOENT"));
  return json ? JSON.parse(json) : null;
}

export function saveSnapshot(sessionId: string, name: string, snapshot: Snapshot): Promise<void> {
  return writeWhole(snapshotPath(sessionId, name), JSON.stringify(snapshot));
}

export function removeSnapshot(sessionId: string, name: string): Promise<void> {
  return rm(snapshotPath(sessionId, name), { force: true });
}

/** A process that dies half way leaves no half file under the real name. */
async function writeWhole(path: string, content: Buffer | string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, content, { mode: 0o600 }).catch(async (error: unknown) => {
    unless("ENOENT")(error);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(draft, content, { mode: 0o600 });
  });
  await rename(draft, path);
}
