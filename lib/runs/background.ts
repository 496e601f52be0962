import { and, eq, gt, inArray, ne, notExists, sql } from "drizzle-orm";
import { db, onlyRow, type Queryable } from "@/db/client";
import { notify } from "@/db/notifications";
import { prebuilt } from "@/db/prebuilt";
import { backgroundCommands } from "@/db/schema/background";
import { runs, sessions, workers } from "@/db/schema/sessions";
import { lockName, type Tx, transaction } from "@/db/transaction";
import { PlainError } from "@/lib/base/plain-error";
import { appendEvent } from "@/lib/events/append";
import { idSchema } from "@/lib/protocol/common";
import { isAppError } from "@/lib/protocol/errors";
import { runIsLive } from "./runs";
import { lockSession } from "./sessions";

export type BackgroundRow = typeof backgroundCommands.$inferSelect;
export type BackgroundEnd = Pick<BackgroundRow, "status"> &
  Partial<Pick<BackgroundRow, "exitCode" | "problem" | "refusals">>;

const JOB_TYPE = "shell";
const MAX_RUNNING = { session: 16, person: 24 };

const isRunning = sql`${backgroundCommands.status} = 'running'`;

/** Needs the session's lock, which Stop takes too: either Stop finds this row, or this finds the Stop. */
export async function addBackgroundCommand(
  tx: Tx,
  job: Pick<BackgroundRow, "id" | "sessionId" | "runId" | "workerId" | "command">,
): Promise<void> {
  const run = onlyRow(
    await tx.select({ stoppedBy: runs.stoppedBy, userId: runs.userId }).from(runs).where(eq(runs.id, job.runId)),
  );
  if (run.stoppedBy) throw new PlainError("The command did not start, because the run was stopped.");
  await requireRoom(tx, run.userId, job);
  const added = await tx
    .insert(backgroundCommands)
    .values(job)
    .onConflictDoNothing()
    .returning({ id: backgroundCommands.id });
  if (added.length === 0) return;
  appendEvent(tx, job, "job.enqueued", { job_id: job.id, type: JOB_TYPE, command: job.command });
  appendEvent(tx, job, "job.started", { job_id: job.id, type: JOB_TYPE });
}

async function requireRoom(tx: Tx, userId: string, job: Pick<BackgroundRow, "id" | "sessionId">): Promise<void> {
  // A person's sessions take turns, or two could each have the last place.
  await lockName(tx, `background commands of ${userId}`);
  const others = await tx
    .select({ sessionId: sessions.id })
    .from(backgroundCommands)
    .innerJoin(sessions, eq(sessions.id, backgroundCommands.sessionId))
    .where(and(isRunning, eq(sessions.userId, userId), ne(backgroundCommands.id, job.id)));
  const { session, person } = MAX_RUNNING;
  if (others.filter(({ sessionId }) => sessionId === job.sessionId).length >= session) {
    throw new PlainError(`This session already has ${session} background commands. End one with shell_kill first.`);
  }
  if (others.length >= person) {
    throw new PlainError(
      `This person already has ${person} background commands across their sessions. End one with shell_kill, or ask ` +
        "them to stop another session's.",
    );
  }
}

export async function backgroundCommandOf(
  q: Queryable,
  sessionId: string,
  id: string,
): Promise<BackgroundRow | undefined> {
  const matches = and(eq(backgroundCommands.sessionId, sessionId), eq(backgroundCommands.id, id));
  return idSchema.safeParse(id).success ? (await q.select().from(backgroundCommands).where(matches))[0] : undefined;
}

const readRunning = prebuilt((q) =>
  q
    .select()
    .from(backgroundCommands)
    .where(and(eq(backgroundCommands.sessionId, sql.placeholder("sessionId")), isRunning))
    .orderBy(backgroundCommands.createdAt),
);

export function runningCommandsOf(q: Queryable, sessionId: string): Promise<BackgroundRow[]> {
  return readRunning(q, { sessionId });
}

const markTold = prebuilt((q) =>
  q
    .update(backgroundCommands)
    .set({ endUntold: false })
    .where(and(eq(backgroundCommands.sessionId, sql.placeholder("sessionId")), backgroundCommands.endUntold))
    .returning(),
);

export function takeUntoldEndings(tx: Tx, sessionId: string): Promise<BackgroundRow[]> {
  return markTold(tx, { sessionId });
}

export async function findBackgroundCommand(q: Queryable, sessionId: string, id: string): Promise<BackgroundRow> {
  const job = await backgroundCommandOf(q, sessionId, id);
  if (!job) throw new PlainError("This session has no background command with that id. Use the id that shell gave.");
  return job;
}

export async function updateBackgroundCommand(
  q: Queryable,
  id: string,
  changes: Partial<Pick<BackgroundRow, "refusals" | "bytesRead" | "refusalsRead" | "endUntold">>,
): Promise<void> {
  await q.update(backgroundCommands).set(changes).where(eq(backgroundCommands.id, id));
}

/** The first ending stands. */
export async function finishBackgroundCommand(
  { id, sessionId }: Pick<BackgroundRow, "id" | "sessionId">,
  end: BackgroundEnd,
): Promise<void> {
  await transaction(async (tx) => {
    await lockSession(tx, sessionId);
    const [job] = await tx
      .update(backgroundCommands)
      .set({ ...end, endUntold: true, endedAt: sql`clock_timestamp()` })
      .where(and(eq(backgroundCommands.id, id), isRunning))
      .returning();
    if (!job) return;
    // No event may follow the one that ends a run.
    const runId = (await tx.$count(runs, and(eq(runs.id, job.runId), runIsLive))) ? job.runId : null;
    appendEvent(tx, { sessionId, runId }, "job.finished", {
      job_id: id,
      type: JOB_TYPE,
      status: job.status,
      exit_code: job.exitCode,
    });
  }).catch((error: unknown) => {
    // The session was deleted, and the row with it.
    if (!isAppError(error) || error.code !== "not_found") throw error;
  });
}

/** Asks whichever workers hold the session's commands to kill them. */
export async function requestBackgroundKill(
  tx: Tx,
  sessionId: string,
  onlyIf: (command: string, id: string) => boolean = () => true,
): Promise<void> {
  const running = await runningCommandsOf(tx, sessionId);
  const ids = running.filter((job) => onlyIf(job.command, job.id)).map((job) => job.id);
  if (ids.length === 0) return;
  await tx.update(backgroundCommands).set({ killRequested: true }).where(inArray(backgroundCommands.id, ids));
  notify(tx, "background", sessionId);
}

/** Those of `ids` that may go on: not asked to end, not given up for lost, and not deleted with their session. */
export async function stillWanted(q: Queryable, ids: string[]): Promise<Set<string>> {
  const { id, killRequested } = backgroundCommands;
  const rows = await q
    .select({ id })
    .from(backgroundCommands)
    .where(and(inArray(id, ids), isRunning, eq(killRequested, false)));
  return new Set(rows.map((row) => row.id));
}

export async function hasBackgroundCommands(q: Queryable, sessionId: string): Promise<boolean> {
  return (await runningCommandsOf(q, sessionId)).length > 0;
}

export async function sessionsWithBackgroundCommands(q: Queryable): Promise<string[]> {
  const rows = await q.selectDistinct({ id: backgroundCommands.sessionId }).from(backgroundCommands).where(isRunning);
  return rows.map(({ id }) => id);
}

/** A command dies with its worker, which then cannot say so itself. */
export async function interruptOrphanedCommands(): Promise<void> {
  const { id, sessionId, workerId } = backgroundCommands;
  const livingWorker = db()
    .select({ id: workers.id })
    .from(workers)
    .where(and(eq(workers.id, workerId), gt(workers.expiresAt, sql`now()`)));
  const orphans = await db()
    .select({ id, sessionId })
    .from(backgroundCommands)
    .where(and(isRunning, notExists(livingWorker)));
  for (const orphan of orphans) await finishBackgroundCommand(orphan, { status: "interrupted" });
}
