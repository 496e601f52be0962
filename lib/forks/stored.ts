import { constants, createReadStream, createWriteStream, existsSync } from "node:fs";
import { copyFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { and, asc, eq, inArray } from "drizzle-orm";
import { db } from "@/db/client";
import { artifacts, uploads } from "@/db/schema/files";
import { calls, events, messages } from "@/db/schema/sessions";
import { undoPoints } from "@/db/schema/undo";
import { contentOf, hasContent, sessionContents } from "@/lib/changes/contents";
import { unless } from "@/lib/files/pinned-folder";
import type { Workspace } from "@/lib/files/workspace";
import type { PathChange } from "@/lib/protocol/changes";
import type { Attachment } from "@/lib/protocol/events";
import { type ArtifactRow, artifactPath } from "@/lib/storage/artifacts";
import { outputPath } from "@/lib/storage/outputs";
import { uploadPath } from "@/lib/storage/uploads";
import { listedChanges } from "@/lib/undo/compare";
import type { UndoPoint } from "@/lib/undo/points";
import { undoFolder } from "@/lib/undo/store";
import { type Copy, runIdsOf } from "./copy";
import { holdsSecret } from "./folder";

// What a session keeps on disk besides its workspace. Each is copied, so that neither session needs the other.

/** False if there is no such file, as after retention. */
async function duplicate(from: string, to: string): Promise<boolean> {
  if (!existsSync(from)) return false;
  await mkdir(dirname(to), { recursive: true, mode: 0o700 });
  return (await copyFile(from, to, constants.COPYFILE_FICLONE).catch(unless("ENOENT"))) !== null;
}

/** They keep their ids, which the model has read, and which mean something only within a session. */
export async function copyOutputs(copy: Copy): Promise<void> {
  const made = await db()
    .select({ id: calls.id, outputId: calls.outputId })
    .from(calls)
    .where(inArray(calls.runId, runIdsOf(copy)));
  const jobs = await db()
    .select({ data: events.data })
    .from(events)
    .where(
      and(eq(events.sessionId, copy.source.id), eq(events.type, "job.enqueued"), inArray(events.runId, runIdsOf(copy))),
    );
  const ids = [
    ...made.map(({ id, outputId }) => outputId ?? id),
    ...jobs.map(({ data }) => (data as { job_id: string }).job_id),
  ];
  for (const id of new Set(ids)) await duplicate(outputPath(copy.source.id, id), outputPath(copy.draftId, id));
}

export async function copyArtifacts(copy: Copy): Promise<{ kept: ArtifactRow[]; withheld: string[] }> {
  const { source, draftId, ids } = copy;
  const created = await db()
    .select({ data: events.data })
    .from(events)
    .where(
      and(eq(events.sessionId, source.id), eq(events.type, "artifact.created"), inArray(events.runId, runIdsOf(copy))),
    );
  const wanted = new Set(created.map(({ data }) => (data as { id: string }).id));
  const rows = await db()
    .select()
    .from(artifacts)
    .where(eq(artifacts.sessionId, source.id))
    .orderBy(asc(artifacts.position));
  const [kept, withheld]: [ArtifactRow[], string[]] = [[], []];
  for (const row of rows.filter(({ id }) => wanted.has(id))) {
    const from = artifactPath(row);
    if (!existsSync(from)) continue;
    if (copy.isWithheld({ written: row.path, real: row.realPath }) || (await holdsSecret(copy, bytesAt(from)))) {
      withheld.push(row.path);
    } else if (await duplicate(from, artifactPath({ sessionId: draftId, id: ids.of(row.id) }))) kept.push(row);
  }
  return { kept, withheld };
}

/** Opens the file only if it is read. */
async function* bytesAt(path: string): AsyncGenerator<Buffer> {
  yield* createReadStream(path);
}

export interface CopiedUploads {
  rows: (typeof uploads.$inferSelect)[];
  attached: Attachment[];
}

/** They become the new owner's, who can then download them and send them again whatever becomes of the source. */
export async function copyUploads(copy: Copy): Promise<CopiedUploads> {
  const sent = await db()
    .select({ attachments: messages.attachments })
    .from(messages)
    .where(and(inArray(messages.runId, runIdsOf(copy)), eq(messages.role, "user")));
  const attached = sent.flatMap((message) => message.attachments);
  const rows = await db()
    .select()
    .from(uploads)
    .where(
      inArray(
        uploads.id,
        attached.map(({ id }) => id),
      ),
    );
  for (const { id } of rows) await duplicate(uploadPath(id), uploadPath(copy.ids.of(id)));
  return { rows, attached };
}

/** So that the fork's turns show their changes, and can be undone and forked in their turn. */
export async function copyUndoPoints(copy: Copy, folder: Workspace): Promise<UndoPoint[]> {
  const points = await db()
    .select()
    .from(undoPoints)
    .where(inArray(undoPoints.runId, runIdsOf(copy)));
  if (!existsSync(undoFolder(folder.sessionId))) return [];
  const store = sessionContents(copy.draftId);
  await mkdir(store, { recursive: true, mode: 0o700 });
  const keptOf = ({ before, after }: PathChange) =>
    [before, after].filter((version) => version !== null).filter((version) => hasContent(folder, version));
  const isOpen = ({ path }: { path: string }): boolean => !copy.isWithheld({ written: path, real: path });
  // By content, since a file that a rule hides may have been moved to a name that it does not.
  const hidden = new Set(
    points
      .flatMap(({ changes }) => changes.filter((change) => !isOpen(change)).flatMap(keptOf))
      .flatMap(({ sha256, size }) => (size > 0 ? sha256 : [])),
  );

  async function carry(change: PathChange): Promise<boolean> {
    if (!isOpen(change)) return false;
    for (const version of keptOf(change)) {
      if (hidden.has(version.sha256) || (await holdsSecret(copy, contentOf(folder, version)))) return false;
    }
    for (const version of keptOf(change)) {
      if (hasContent({ id: folder.id, sessionId: copy.draftId }, version)) continue;
      await pipeline(contentOf(folder, version), createWriteStream(join(store, version.sha256), { mode: 0o600 }));
    }
    return true;
  }

  const copied: UndoPoint[] = [];
  for (const point of points) {
    const changes: PathChange[] = [];
    for (const change of point.changes) if (await carry(change)) changes.push(change);
    copied.push({ ...point, changes, count: listedChanges(changes).length });
  }
  return copied;
}
