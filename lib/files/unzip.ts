import { isUtf8 } from "node:buffer";
import { constants } from "node:fs";
import { crc32 } from "node:zlib";
import { unzipSync } from "fflate";
import { PlainError } from "@/lib/base/plain-error";
import { formatBytes } from "@/lib/protocol/files";

export interface ZippedFile {
  path: string;
  content: Uint8Array;
}

const MAX_PATH_BYTES = 255;
/** What macOS, Windows and git leave in a folder unasked. */
const LITTER = /(^|\/)(__MACOSX\/|\.git\/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$)/;

interface Header {
  isEncrypted: boolean;
  isLink: boolean;
  checksum: number;
  /** Null where it is in a code page. macOS writes UTF-8 without saying so. */
  name: string | null;
}

/** What fflate does not tell of each entry, in the order in which it comes to them. */
function* headersOf(zip: Buffer): Generator<Header, never> {
  let at = zip.readUInt32LE(zip.lastIndexOf("PK\x05\x06") + 16);
  if (at === 0xffffffff) at = zip.readUInt32LE(zip.lastIndexOf("PK\x06\x06") + 48);
  for (;;) {
    const name = zip.subarray(at + 46, at + 46 + zip.readUInt16LE(at + 28));
    yield {
      isEncrypted: (zip.readUInt16LE(at + 8) & 1) === 1,
      isLink: (zip.readUInt16LE(at + 40) & constants.S_IFMT) === constants.S_IFLNK,
      checksum: zip.readUInt32LE(at + 16),
      name: isUtf8(name) ? name.toString() : null,
    };
    at += 46 + name.length + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
}

function safePath(name: string): string {
  const parts = name.split("/").filter((part) => part !== "" && part !== ".");
  if (/^(\/|[a-z]:)/i.test(name) || parts.includes("..")) throw new PlainError(`${name} leads out of the zip file.`);
  if (parts.length === 0 || /\p{Cc}/u.test(name) || Buffer.byteLength(name) > MAX_PATH_BYTES)
    throw new PlainError(`${JSON.stringify(name.slice(0, MAX_PATH_BYTES))} is too long or odd to be a file's path.`);
  return parts.join("/").normalize();
}

function unpack(zip: Buffer, limits: { files: number; bytes: number }): ZippedFile[] {
  const headers = headersOf(zip);
  const wanted = new Map<string, { key: string; checksum: number }>();
  let total = 0;
  const contents = unzipSync(zip, {
    filter({ name: key, size, originalSize }) {
      const { name, isEncrypted, isLink, checksum } = headers.next().value;
      // Windows PowerShell separates with backslashes.
      const written = (name ?? key).replaceAll("\\", "/");
      if (written.endsWith("/") || LITTER.test(written)) return false;
      const path = safePath(written);
      if (isEncrypted) throw new PlainError("The zip file is protected by a password.");
      if (isLink) throw new PlainError(`${path} is a symbolic link. Put the file itself in the zip file.`);
      if (wanted.has(path)) throw new PlainError(`${path} is in the zip file twice.`);
      wanted.set(path, { key, checksum });
      total += Math.max(size, originalSize);
      if (wanted.size > limits.files) throw new PlainError(`The zip file holds more than ${limits.files} files.`);
      if (total > limits.bytes) throw new PlainError(`The zip file unpacks to more than ${formatBytes(limits.bytes)}.`);
      return true;
    },
  });
  return [...wanted].map(([path, { key, checksum }]) => {
    const content = contents[key];
    if (!content || crc32(content) !== checksum) throw new PlainError(`${path} is damaged in the zip file.`);
    if ([...wanted.keys()].some((other) => other.startsWith(`${path}/`)))
      throw new PlainError(`${path} is both a file and a folder in the zip file.`);
    return { path, content };
  });
}

/** The regular files of a zip file that a person made, under paths that are safe to write below a folder. */
export function unzipFiles(bytes: Uint8Array, limits: { files: number; bytes: number }): ZippedFile[] {
  try {
    return unpack(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), limits);
  } catch (error) {
    if (error instanceof PlainError) throw error;
    throw new PlainError("The zip file is damaged, or is compressed in another way than Deflate.");
  }
}
