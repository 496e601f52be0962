import { chmod, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { and, eq, lt, notExists, or, sql } from "drizzle-orm";
import { db } from "@/db/client";
import { attachments, uploads } from "@/db/schema/files";
import { sessionPath } from "@/lib/base/config";
import { log } from "@/lib/base/log";
import { codeOf } from "@/lib/base/plain-error";
import { uploadPath } from "./uploads";

/** Removes a session's folder, and the uploads that no other session has. */
export async function removeSessionFiles(sessionId: string): Promise<void> {
  await removeTree(sessionPath(sessionId));
  await db().delete(attachments).where(eq(attachments.sessionId, sessionId));
  await removeUnusedUploads();
}

/** An upload that was never sent waits a week, since a draft may still name it. */
export async function removeUnusedUploads(): Promise<void> {
  const unused = notExists(db().select().from(attachments).where(eq(attachments.uploadId, uploads.id)));
  const abandoned = lt(uploads.createdAt, sql`now() - interval '7 days'`);
  const removed = await db()
    .delete(uploads)
    .where(and(or(uploads.wasAttached, abandoned), unused))
    .returning({ id: uploads.id });
  for (const { id } of removed) await rm(uploadPath(id), { force: true });
}

export async function removeTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 5 });
  try {
    await remove();
  } catch (error) {
    if (codeOf(error) !== "EACCES") throw error;
    await makeWritable(path);
    await remove();
  }
}

/** For a folder that a sweep would remove anyway. Removing one waits for the disk's journal, so nobody waits for this. */
export function removeTreeSoon(path: string): void {
  removeTree(path).catch((error: unknown) => log().warn({ error }, "a folder was not removed"));
}

/** Some tools, Go's module cache for one, leave folders that their owner cannot empty. */
async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  }
}
