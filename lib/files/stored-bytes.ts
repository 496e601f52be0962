import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";

export interface StoredBytes {
  byteSize: number;
  sha256: string;
}

/** Streams to a new file, which is on the disk before any row can point at it, and is removed if anything fails. */
export async function storeBytes(
  source: AsyncIterable<Buffer> | Buffer[],
  path: string,
  signal?: AbortSignal,
): Promise<StoredBytes> {
  const hash = createHash("sha256");
  let byteSize = 0;
  async function* measured(): AsyncGenerator<Buffer> {
    for await (const chunk of source) {
      hash.update(chunk);
      byteSize += chunk.length;
      yield chunk;
    }
  }
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  try {
    await pipeline(measured, createWriteStream(path, { flags: "wx", mode: 0o600, flush: true }), { signal });
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  }
  return { byteSize, sha256: hash.digest("hex") };
}

export function sha256Of(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}
