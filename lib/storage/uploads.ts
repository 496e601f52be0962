import { randomUUID } from "node:crypto";
import { mkdir, open, realpath, writeFile } from "node:fs/promises";
import { posix } from "node:path";
import { and, eq, inArray, notExists, sql } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { attachments, uploads } from "@/db/schema/files";
import { messages } from "@/db/schema/sessions";
import type { Tx } from "@/db/transaction";
import { homePath, sessionPath } from "@/lib/base/config";
import { sha256 } from "@/lib/base/digest";
import { asModelImage } from "@/lib/files/images";
import type { Workspace } from "@/lib/files/workspace";
import { createFile, type OpenFile, statEntry, withFile } from "@/lib/files/workspace-files";
import type { ModelImage } from "@/lib/model/types";
import { idSchema } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import type { Attachment } from "@/lib/protocol/events";
import { numbered } from "./names";

const FOLDER = "uploads";
/** A trigger's body stays out of the workspace, which may be read-only or shared. */
const TRIGGER_FOLDER = "$TMPDIR";

type UploadRow = typeof uploads.$inferSelect;

export function uploadPath(id: string): string {
  return homePath("uploads", id);
}

/** Gives the upload's id. If the transaction fails, the file is an orphan that retention removes. */
export async function storeTriggerBody(
  tx: Tx,
  userId: string,
  body: Buffer,
  contentType: string | null,
): Promise<string> {
  const id = randomUUID();
  await mkdir(homePath("uploads"), { recursive: true, mode: 0o700 });
  await writeFile(uploadPath(id), body, { mode: 0o600, flush: true });
  const filename = /[/+]json\b/i.test(contentType ?? "") ? "trigger.json" : "trigger.txt";
  await tx
    .insert(uploads)
    .values({ id, userId, filename, byteSize: body.length, sha256: sha256(body), fromTrigger: true });
  return id;
}

/** Ties a person's uploads to a session, and reserves for each a name in the workspace that no other file has. */
export async function claimUploads(
  tx: Tx,
  { userId, workspace }: { userId: string; workspace: Workspace },
  fileIds: string[],
): Promise<Attachment[]> {
  const ids = [...new Set(fileIds.map((id) => id.toLowerCase()))];
  if (ids.length === 0) return [];
  if (!ids.every((id) => idSchema.safeParse(id).success)) throw notFound("upload");
  const rows = await tx
    .update(uploads)
    .set({ wasAttached: true })
    .where(and(inArray(uploads.id, ids), eq(uploads.userId, userId)))
    .returning();
  if (rows.length < ids.length) throw notFound("upload");
  if (rows.some((row) => !row.fromTrigger)) await checkRoomForUploads(workspace);

  const claimed: Attachment[] = [];
  for (const row of rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id))) {
    const { id, filename, byteSize: size, fromTrigger } = row;
    const [place, folder] = fromTrigger ? [await tempFolderOf(workspace), "."] : [workspace, FOLDER];
    const path = (await nameInRemovedTurn(tx, place, row)) ?? (await reserveName(tx, place, folder, row));
    claimed.push({
      id,
      filename,
      size,
      ...(fromTrigger ? { path: `${TRIGGER_FOLDER}/${path}`, from_trigger: true } : { path }),
    });
  }
  return claimed;
}

async function tempFolderOf({ sessionId }: Workspace): Promise<Workspace> {
  await mkdir(sessionPath(sessionId, "tmp"), { recursive: true, mode: 0o700 });
  return { sessionId, id: null, kind: "private", root: await realpath(sessionPath(sessionId, "tmp")), readOnly: false };
}

async function checkRoomForUploads(workspace: Workspace): Promise<void> {
  if (workspace.readOnly) {
    throw new AppError("validation", "This workspace is read-only, so files cannot be attached in it.");
  }
  const folder = await statEntry(workspace, FOLDER);
  if (folder && !folder.isDirectory()) {
    throw new AppError("conflict", `Files cannot be attached while "${FOLDER}" in this workspace is not a folder.`);
  }
}

/** A file that is sent again after Undo keeps its name, which the message may well mention. */
async function nameInRemovedTurn(tx: Tx, { sessionId }: Workspace, { id }: UploadRow): Promise<string | undefined> {
  const stillSent = tx
    .select({ id: messages.id })
    .from(messages)
    .where(and(eq(messages.sessionId, sessionId), sql`strpos(${messages.attachments}::text, ${id}) > 0`));
  const [reserved] = await tx
    .select({ path: attachments.path })
    .from(attachments)
    .where(and(eq(attachments.sessionId, sessionId), eq(attachments.uploadId, id), notExists(stillSent)));
  return reserved?.path;
}

async function reserveName(tx: Tx, workspace: Workspace, folder: string, upload: UploadRow): Promise<string> {
  for (let number = 1; ; number++) {
    const path = posix.join(folder, numbered(upload.filename, number));
    if (await statEntry(workspace, path)) continue;
    const reserved = await tx
      .insert(attachments)
      .values({ workspaceRoot: workspace.root, path, sessionId: workspace.sessionId, uploadId: upload.id })
      .onConflictDoNothing()
      .returning({ path: attachments.path });
    if (reserved.length > 0) return path;
  }
}

/** Where a session's uploads were put in its workspace. A trigger's body is not among them. */
export async function uploadedPaths(q: Queryable, sessionId: string): Promise<string[]> {
  const rows = await q
    .select({ path: attachments.path })
    .from(attachments)
    .innerJoin(uploads, eq(uploads.id, attachments.uploadId))
    .where(and(eq(attachments.sessionId, sessionId), eq(uploads.fromTrigger, false)));
  return rows.map(({ path }) => path);
}

/** Its path within the workspace, or for a trigger's body, within the session's temporary folder. */
export function placedPathOf({ path, from_trigger }: Attachment): string {
  return from_trigger ? posix.basename(path) : path;
}

/** Copies in those that are not there yet, and gives the ones that are images. */
export async function placeUploads(workspace: Workspace, attached: Attachment[]): Promise<ModelImage[]> {
  for (const attachment of attached) {
    const { id, from_trigger } = attachment;
    const [place, path] = [from_trigger ? await tempFolderOf(workspace) : workspace, placedPathOf(attachment)];
    if (await statEntry(place, path)) continue;
    await withFile(openUpload(id), ({ file }) => createFile(place, path, file.createReadStream({ autoClose: false })));
  }
  const images = await Promise.all(
    attached.filter((each) => !each.from_trigger).map(({ id }) => withFile(openUpload(id), asModelImage)),
  );
  return images.filter((image) => image !== null);
}

async function openUpload(id: string): Promise<OpenFile> {
  const file = await open(uploadPath(id));
  return { file, stats: await file.stat() };
}
