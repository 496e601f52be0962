import { Zip, ZipPassThrough } from "fflate";
import { numbered, safeFilename } from "./names";

/** The format, without its 64-bit extension, counts bytes in 32 bits. This leaves room for the headers. */
export const MAX_ZIP_BYTES = 4000 * 1024 * 1024;

export interface ZipEntry {
  folders: string[];
  filename: string;
  chunks: AsyncIterable<Buffer> | Buffer[];
  modifiedAt: Date;
}

type Entries = AsyncIterable<ZipEntry> | ZipEntry[];

/**
 * Reads on only as the client does. Nothing is compressed, which would tie up the web server's one thread.
 * `allFolders` are those of every entry, so that no file takes the name of a folder that comes later.
 */
export function zipStream(entries: Entries, allFolders: string[][]): ReadableStream<Uint8Array> {
  const paths = allFolders.flatMap((folders) => folders.map((_, depth) => pathOf(folders.slice(0, depth + 1))));
  const chunks = zipChunks(entries, new Set(paths.map(asCompared)));
  return new ReadableStream({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: async () => void (await chunks.return(null)),
  });
}

async function* zipChunks(entries: Entries, taken: Set<string>): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  for await (const { folders, filename, chunks, modifiedAt } of entries) {
    const member = new ZipPassThrough(freePath(folders, filename, taken));
    member.mtime = modifiedAt;
    zip.add(member);
    for await (const chunk of chunks) {
      member.push(chunk);
      yield* ready.splice(0);
    }
    member.push(new Uint8Array(), true);
  }
  zip.end();
  yield* ready;
}

/** No part may lead out of the folder that it is unpacked in, also where a backslash separates. */
const pathOf = (parts: string[]): string => parts.map((part) => safeFilename(part.replaceAll("\\", "-"))).join("/");

/** As the disks that it will be unpacked to compare names. */
const asCompared = (path: string): string => path.normalize().toLowerCase();

function freePath(folders: string[], filename: string, taken: Set<string>): string {
  for (let number = 1; ; number++) {
    const path = [...(folders.length > 0 ? [pathOf(folders)] : []), numbered(filename, number)].join("/");
    if (taken.has(asCompared(path))) continue;
    taken.add(asCompared(path));
    return path;
  }
}
