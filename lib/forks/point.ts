import { and, asc, desc, eq, gte, inArray } from "drizzle-orm";
import { db, type Queryable } from "@/db/client";
import { events, runs } from "@/db/schema/sessions";
import { AppError, notFound } from "@/lib/protocol/errors";
import type { EventPayload } from "@/lib/protocol/events";
import { isLive, type RunRow, turnIdOf } from "@/lib/runs/runs";
import type { SessionRow } from "@/lib/runs/sessions";

/** Where a fork leaves its source. */
export interface ForkPoint {
  source: SessionRow;
  /** The runs that it takes, oldest first, with their subagents'. All have ended, so their rows no longer change. */
  runs: RunRow[];
  /** The newest of those that is no subagent's. */
  last: RunRow | undefined;
  lastEventId: number;
  /** The files are wanted as they were at this time. */
  moment: Date;
}

/** The runs that were undone, retried or edited. */
export async function removedRunIds(q: Queryable, sessionId: string): Promise<Set<string>> {
  const removals = await q
    .select({ data: events.data })
    .from(events)
    .where(and(eq(events.sessionId, sessionId), eq(events.type, "turn.removed")));
  return new Set(removals.map(({ data }) => (data as EventPayload<"turn.removed">).removed_run_id));
}

/** The end of a turn. With none given it is the present, or the start of a run that is still going. */
export async function findForkPoint(source: SessionRow, runId: string | undefined): Promise<ForkPoint> {
  const now = new Date();
  const all = await db().select().from(runs).where(eq(runs.sessionId, source.id)).orderBy(asc(runs.firstEventId));
  const removed = await removedRunIds(db(), source.id);
  const turns = all.filter(({ parentId }) => !parentId);
  const through = (lastEventId: number, moment: Date): ForkPoint => {
    const taken = all.filter((run) => run.firstEventId <= lastEventId && !removed.has(turnIdOf(run)));
    return { source, runs: taken, last: taken.findLast(({ parentId }) => !parentId), lastEventId, moment };
  };

  const meant = runId ? turns.find(({ id }) => id === runId) : turns.findLast(({ id }) => !removed.has(id));
  if (runId && !meant) throw notFound("turn in this session");
  if (runId && removed.has(runId)) throw new AppError("conflict", "That turn has been taken back.");
  if (!meant) return through(source.lastEventId, now);
  if (isLive(meant)) {
    if (runId) throw new AppError("conflict", "That turn is still going. Fork it once it has ended.");
    return through(meant.firstEventId - 1, meant.createdAt);
  }
  const end = await endOf(meant);
  return runId ? through(end, meant.endedAt ?? now) : through(Math.max(end, source.lastEventId), now);
}

async function endOf({ id, sessionId, firstEventId }: RunRow): Promise<number> {
  const isEnding = inArray(events.type, ["run.completed", "run.failed", "run.stopped"]);
  const [ending] = await db()
    .select({ id: events.id })
    .from(events)
    .where(and(eq(events.sessionId, sessionId), gte(events.id, firstEventId), eq(events.runId, id), isEnding))
    .orderBy(desc(events.id))
    .limit(1);
  return ending?.id ?? firstEventId;
}
