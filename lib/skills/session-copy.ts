import { createHash } from "node:crypto";
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { sessionPath } from "@/lib/base/config";
import { unless, unlessAbsent } from "@/lib/files/pinned-folder";
import type { ZippedFile } from "@/lib/files/unzip";
import { allFilesOf, type Bundle } from "./bundle";

/** Stands beside the skills' own folders, whose names have no dot. */
const digestPath = (folder: string): string => `${folder}.sha256`;

function digestOf(files: ZippedFile[]): string {
  const hash = createHash("sha256");
  for (const { path, content } of files) hash.update(`${path}\0${content.length}\0`).update(content);
  return hash.digest("hex");
}

/** A script that was saved on Windows would otherwise fail on its first line. */
function runnable({ path, content }: ZippedFile): Uint8Array {
  const bytes = Buffer.from(content);
  const isScript = path.endsWith(".sh") || bytes.toString("latin1", 0, 2) === "#!";
  if (!isScript || bytes[bytes.indexOf("\n") - 1] !== 0x0d) return content;
  return Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
}

/**
 * Puts a skill where the session's commands see it read-only. Being a copy, it cannot change between the approval of
 * one of its scripts and the run, and it is cleared with the session's other files.
 */
export async function copyToSession(sessionId: string, bundle: Bundle): Promise<void> {
  const folder = sessionPath(sessionId, "skills", bundle.name);
  const files = allFilesOf(bundle);
  const digest = digestOf(files);
  // Another subagent may be running one of its scripts.
  if ((await readFile(digestPath(folder), "utf8").catch(unlessAbsent)) === digest) return;
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(sessionPath(sessionId, "skill-"));
  try {
    for (const file of files) {
      await mkdir(dirname(join(draft, file.path)), { recursive: true });
      // Zip files from Windows say nothing of what may be run, so all of it may.
      await writeFile(join(draft, file.path), runnable(file), { mode: 0o555 });
    }
    await rm(digestPath(folder), { force: true });
    await rename(folder, `${draft}-old`).catch(unlessAbsent);
    await rename(draft, folder).catch(unless("ENOTEMPTY", "EEXIST"));
    await writeFile(digestPath(folder), digest);
  } finally {
    for (const path of [draft, `${draft}-old`]) await rm(path, { recursive: true, force: true });
  }
}
