import { and, desc, eq, lt, sql, sum } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { calls, runs } from "@/db/schema/sessions";
import {
  type Cut,
  cutBefore,
  cutFrom,
  LAST_POSSIBLE_ID,
  readLastingEvents,
  readRemovals,
  readStretch,
} from "@/lib/events/stretches";
import { pacer } from "@/lib/files/pacer";
import type { Actor } from "@/lib/protocol/common";
import type { SessionEvent, Todo } from "@/lib/protocol/events";
import { spendingOf } from "@/lib/runs/sessions";
import { blankCall } from "@/lib/transcript/calls";
import type { Item } from "@/lib/transcript/items";
import { toMarkdown } from "@/lib/transcript/markdown";
import {
  applyEvents,
  EMPTY_TRANSCRIPT,
  type Transcript,
  type TranscriptPage,
  tailOf,
} from "@/lib/transcript/transcript";
import { visibleSession } from "./access";
import { getSession } from "./sessions";

const PAGE_ITEMS = 30;
const EXPORT_EVENTS_AT_ONCE = 500;

/** The session as it stands, with only its end, so that a long one opens as fast as a short one. */
export async function latestTranscript(actor: Actor, sessionId: string): Promise<Transcript> {
  const session = await visibleSession(db(), actor, sessionId);
  const { id } = session;
  const { cut, events } = await readBack(id, LAST_POSSIBLE_ID, PAGE_ITEMS);
  const [lasting, tokens] = await Promise.all([readLastingEvents(id, cut), tokensBefore(id, cut)]);
  const start = applyEvents(
    { ...EMPTY_TRANSCRIPT, tokens, ...(session.cost !== null && { spending: spendingOf(session) }) },
    lasting,
  );
  const transcript = applyEvents({ ...start, items: [] }, events);
  return { ...transcript, ...(await pageOf(id, cut, transcript.items, PAGE_ITEMS)) };
}

export async function earlierTurns(actor: Actor, sessionId: string, beforeEventId: number): Promise<TranscriptPage> {
  const { id } = await visibleSession(db(), actor, sessionId);
  const { cut, items } = await readBack(id, Math.min(beforeEventId, LAST_POSSIBLE_ID), 2 * PAGE_ITEMS);
  return pageOf(id, cut, items, 2 * PAGE_ITEMS);
}

/** Reads back from `before` until it has `count` items, which takes several goes only where turns were undone. */
async function readBack(
  sessionId: string,
  before: number,
  count: number,
): Promise<{ cut: Cut; events: SessionEvent[]; items: Item[] }> {
  const end = await cutFrom(sessionId, before);
  const removals = await readRemovals(sessionId, end);
  let events: SessionEvent[] = [];
  for (let until = end, wanted = count; ; ) {
    const cut = await cutBefore(sessionId, Math.min(before, until), wanted);
    events = [...(await readStretch(sessionId, cut.id, until)), ...events];
    const items = applyEvents(EMPTY_TRANSCRIPT, [...events, ...removals]).items.filter(
      ({ eventId }) => eventId < before,
    );
    if (items.length >= count || cut.id === 0) return { cut, events, items };
    [until, wanted] = [cut.id, 2 * wanted];
  }
}

async function pageOf(sessionId: string, cut: Cut, items: Item[], count: number): Promise<TranscriptPage> {
  const tail = tailOf(items, count);
  if (tail.hasEarlier || cut.id === 0) return { ...tail, opening: [] };
  const lasting = applyEvents(EMPTY_TRANSCRIPT, await readLastingEvents(sessionId, cut));
  const said = lasting.items.filter(({ kind }) => kind === "user");
  const isMidTurn = !cut.startsRun && items[0]?.runId === cut.runId;
  const opening = isMidTurn ? [...said, ...(await lastTodoList(cut))] : [];
  return { items, hasEarlier: !cut.startsRun || (await hasItemsBefore(sessionId, cut)), opening };
}

async function hasItemsBefore(sessionId: string, cut: Cut): Promise<boolean> {
  return (await readBack(sessionId, cut.id, 1)).items.length > 0;
}

/** From its row, since finding its event would mean reading the whole turn. */
async function lastTodoList({ id, runId }: Cut): Promise<Item[]> {
  const rows = await db()
    .select({ key: calls.id, args: calls.arguments })
    .from(calls)
    .where(and(eq(calls.runId, `${runId}`), eq(calls.name, "todowrite"), eq(calls.status, "ok")))
    .orderBy(desc(calls.position))
    .limit(1);
  return rows.map(({ key, args }) => ({
    ...blankCall({ key, runId, eventId: id }),
    details: { todos: args.todos as Todo[] },
  }));
}

/** What was spent by the runs before the one at the cut. */
async function tokensBefore(sessionId: string, { runId }: Cut): Promise<number> {
  const start = sql`(select first_event_id from holdpoint.runs where id = ${runId})`;
  const spent = await db()
    .select({ tokens: sum(sql`${runs.inputTokens} + ${runs.outputTokens}`) })
    .from(runs)
    .where(and(eq(runs.sessionId, sessionId), lt(runs.firstEventId, start)));
  return Number(onlyRow(spent).tokens);
}

/** A stretch at a time, so that other requests have their turn. */
async function allItems(sessionId: string): Promise<Item[]> {
  let transcript = EMPTY_TRANSCRIPT;
  for (let from = 0, until = 0; from < LAST_POSSIBLE_ID; from = until) {
    until = await cutFrom(sessionId, from + EXPORT_EVENTS_AT_ONCE);
    transcript = applyEvents(transcript, await readStretch(sessionId, from, until));
  }
  return transcript.items;
}

async function* paced(pieces: Iterable<string>): AsyncGenerator<Buffer> {
  const pace = pacer();
  for (const piece of pieces) {
    yield Buffer.from(piece);
    await pace();
  }
}

export async function exportSession(
  actor: Actor,
  sessionId: string,
): Promise<{ filename: string; markdown: AsyncIterable<Buffer> }> {
  const { id, title, owner } = await getSession(actor, sessionId);
  const items = await allItems(id);
  const name = title?.replace(/[\p{C}\\/:*?"<>|]+/gu, " ").trim() || "Session";
  return {
    filename: `${Array.from(name).slice(0, 60).join("")}.md`,
    markdown: paced(toMarkdown(title ?? "Session", owner.name, items)),
  };
}
