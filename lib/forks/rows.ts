import { and, asc, eq, gt, inArray, isNull, lte, notInArray, or, sql } from "drizzle-orm";
import type { PgInsertValue, PgTable } from "drizzle-orm/pg-core";
import { artifacts, attachments, uploads } from "@/db/schema/files";
import { calls, events, messages, runs } from "@/db/schema/sessions";
import { undoPoints } from "@/db/schema/undo";
import type { Tx } from "@/db/transaction";
import type { Attachment, EventType } from "@/lib/protocol/events";
import { countsOf, NO_USAGE } from "@/lib/protocol/usage";
import { placedPathOf } from "@/lib/storage/uploads";
import { notKeptCount } from "@/lib/undo/compare";
import { type Copy, runIdsOf } from "./copy";
import { type CopiedFiles, privateRootOf } from "./files";

/** A row may hold megabytes of arguments or images. */
const BATCH = 100;

/** Streamed pieces, which later events replace, and what befell the source as a session, or what it cost. */
const LEFT_BEHIND: EventType[] = [
  "message.delta",
  "reasoning.delta",
  "tool.progress",
  "cost.updated",
  "session.updated",
  "turn.removed",
];

const SEARCH_WITHHELD = "This searched someone else's sessions, so its result was not copied.";

/** Gates are not copied: their events stay as a record, and there is nothing left to decide. */
export async function copyRows(tx: Tx, copy: Copy, files: CopiedFiles): Promise<void> {
  await copyRuns(tx, copy);
  await copyMessages(tx, copy, files);
  await copyCalls(tx, copy);
  await copyFileRows(tx, copy, files);
  await copyEvents(tx, copy, files);
}

async function insertAll<T extends PgTable>(tx: Tx, table: T, rows: PgInsertValue<T>[]): Promise<void> {
  for (let start = 0; start < rows.length; start += BATCH)
    await tx.insert(table).values(rows.slice(start, start + BATCH));
}

async function* inBatches<Row>(read: (last: Row | undefined) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let rows = await read(undefined); rows.length > 0; rows = await read(rows.at(-1))) yield rows;
}

const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const MENTION = new RegExp(`(?<="(?:run_id|task_id|call_id|message_id|input_id|id)":"|/v1/files/)${UUID}`, "g");

/** With the new ids in its fields, and in links to its files. */
function relinked<T>({ ids }: Copy, value: T): T {
  return JSON.parse(JSON.stringify(value).replace(MENTION, (id) => ids.known(id)));
}

function copyRuns(tx: Tx, { id: sessionId, userId, ids, runs: taken }: Copy): Promise<void> {
  const fresh = { sessionId, userId, copied: true, idempotencyKey: null, systemPrompt: null, prunableSince: null };
  const rows = taken.map((run) => ({
    ...run,
    ...fresh,
    ...countsOf(NO_USAGE),
    id: ids.of(run.id),
    parentId: ids.of(run.parentId),
  }));
  return insertAll(tx, runs, rows);
}

async function copyMessages(tx: Tx, copy: Copy, { hasFolder }: CopiedFiles): Promise<void> {
  const { id: sessionId, source, ids, isOwn } = copy;
  const runIds = runIdsOf(copy);
  const isPlaced = ({ from_trigger }: Attachment): boolean => !from_trigger && (hasFolder || copy.sharesFolder);
  // A summary sits on the last message that it covers, so a later turn may have left one here. It would tell of that turn.
  let summaries = await tx.$count(
    events,
    and(eq(events.sessionId, source.id), eq(events.type, "compaction.finished"), inArray(events.runId, runIds)),
  );
  const read = (last?: { position: number }) =>
    tx
      .select()
      .from(messages)
      .where(
        and(
          eq(messages.sessionId, source.id),
          inArray(messages.runId, runIds),
          gt(messages.position, last?.position ?? 0),
        ),
      )
      .orderBy(asc(messages.position))
      .limit(BATCH);
  for await (const batch of inBatches<typeof messages.$inferSelect>(read)) {
    const rows = batch.map(({ position: _, ...message }) => ({
      ...message,
      id: ids.of(message.id),
      sessionId,
      runId: ids.of(message.runId),
      taskId: ids.of(message.taskId),
      content: relinked(copy, message.content),
      attachments: relinked(copy, message.attachments),
      // Null has its uploads placed again.
      images: message.attachments.every(isPlaced) ? message.images : null,
      providerState: null,
      note: isOwn ? message.note : null,
      // Readers never saw a summary, and it may tell of the owner's memories or other sessions.
      summary: isOwn && message.summary !== null && (message.taskId || summaries-- > 0) ? message.summary : null,
    }));
    await insertAll(tx, messages, rows);
  }
}

async function copyCalls(tx: Tx, copy: Copy): Promise<void> {
  const { id: sessionId, userId, source, ids, isOwn } = copy;
  const ofRuns = inArray(calls.runId, runIdsOf(copy));
  const read = (last?: { position: number }) =>
    tx
      .select()
      .from(calls)
      .where(and(eq(calls.sessionId, source.id), ofRuns, gt(calls.position, last?.position ?? 0)))
      .orderBy(asc(calls.position))
      .limit(BATCH);
  for await (const batch of inBatches<typeof calls.$inferSelect>(read)) {
    const rows = batch.map(({ position: _, ...call }) => ({
      ...call,
      ...{ sessionId, userId, copied: true, providerState: null },
      id: ids.of(call.id),
      runId: ids.of(call.runId),
      messageId: ids.of(call.messageId),
      raisedBy: ids.of(call.raisedBy),
      output: !isOwn && call.name === "search_sessions" ? SEARCH_WITHHELD : relinked(copy, call.output),
      // Readers never saw these, and the files that they show may be withheld.
      images: isOwn ? call.images : null,
    }));
    await insertAll(tx, calls, rows);
  }
}

async function copyFileRows(tx: Tx, { id: sessionId, userId, ids }: Copy, files: CopiedFiles): Promise<void> {
  const workspaceRoot = await privateRootOf(sessionId, userId);
  const stored = new Set(files.uploads.rows.map(({ id }) => id));
  const named = new Map(
    files.uploads.attached.filter(({ id }) => stored.has(id)).map((each) => [placedPathOf(each), each.id]),
  );
  await insertAll(
    tx,
    uploads,
    files.uploads.rows.map((row) => ({ ...row, id: ids.of(row.id), userId })),
  );
  await insertAll(
    tx,
    attachments,
    [...named].map(([path, id]) => ({ workspaceRoot, path, sessionId, uploadId: ids.of(id) })),
  );
  await insertAll(
    tx,
    artifacts,
    files.artifacts.map(({ position: _, ...row }) => ({ ...row, id: ids.of(row.id), sessionId })),
  );
  await insertAll(
    tx,
    undoPoints,
    files.undoPoints.map((point) => ({ ...point, runId: ids.of(point.runId), sessionId })),
  );
}

/** They keep their numbers, which the runs refer to. */
async function copyEvents(tx: Tx, copy: Copy, files: CopiedFiles): Promise<void> {
  const { id: sessionId, source, ids } = copy;
  const isTaken = and(
    eq(events.sessionId, source.id),
    lte(events.id, copy.lastEventId),
    or(isNull(events.runId), inArray(events.runId, runIdsOf(copy))),
    notInArray(events.type, LEFT_BEHIND),
    copy.isOwn ? undefined : sql`${events.type} not like 'compaction.%'`,
    copy.isOwn || source.reasoning === "shown" ? undefined : sql`${events.type} not like 'reasoning.%'`,
  );
  const read = (last?: { id: number }) =>
    tx
      .select()
      .from(events)
      .where(and(isTaken, gt(events.id, last?.id ?? 0)))
      .orderBy(asc(events.id))
      .limit(BATCH);
  for await (const batch of inBatches<EventRow>(read)) {
    const rows = batch.flatMap((event) => {
      const data = payloadInFork(event, files);
      return data ? { ...event, sessionId, runId: ids.of(event.runId), data: relinked(copy, data) } : [];
    });
    await insertAll(tx, events, rows);
  }
}

type EventRow = typeof events.$inferSelect;

/** Null for an event that tells of something which the fork did not get. */
function payloadInFork({ type, runId, data }: EventRow, files: CopiedFiles): object | null {
  const payload = data as Record<string, unknown>;
  if (type === "artifact.created") return files.artifacts.some(({ id }) => id === payload.id) ? payload : null;
  if (type === "files.changed") {
    const point = files.undoPoints.find((each) => each.runId === runId);
    return point && point.count + notKeptCount(point) > 0 ? { ...payload, count: point.count } : null;
  }
  return "usage" in payload ? { ...payload, usage: NO_USAGE } : payload;
}
