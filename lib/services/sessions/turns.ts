import { and, asc, desc, eq, isNull } from "drizzle-orm";
import { db, type Queryable } from "@/db/client";
import { messages } from "@/db/schema/sessions";
import { type Tx, transaction } from "@/db/transaction";
import { appendEvent } from "@/lib/events/append";
import type { Actor } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import type { RetryBody, RunStarted, UndoBody } from "@/lib/protocol/sessions";
import { resolveModel } from "@/lib/providers/models";
import { beginRun } from "@/lib/runs/begin";
import type { MessageRow } from "@/lib/runs/messages";
import { liveRunOf, type RunRow } from "@/lib/runs/runs";
import { type SessionRow, updateSession } from "@/lib/runs/sessions";
import { losesSetup } from "@/lib/runs/setup";
import { restoreRunFiles } from "@/lib/services/files/changes";
import { requireDiskSpace } from "@/lib/storage/disk";
import { findRun, lockOwnSession, ownSession } from "./access";
import { requireIdle } from "./runs";

const started = (run: RunRow): RunStarted => ({ run_id: run.id, session_id: run.sessionId, status: run.status });

/** The run that the newest message of an idle session belongs to. It must be `meant`, if that is given. */
async function lastTurn(q: Queryable, sessionId: string, meant?: string): Promise<string> {
  const ofSession = eq(messages.sessionId, sessionId);
  const [newest] = await q
    .select({ runId: messages.runId })
    .from(messages)
    .where(ofSession)
    .orderBy(desc(messages.position))
    .limit(1);
  if (meant && newest?.runId !== meant) {
    const removed = (await q.$count(messages, and(ofSession, eq(messages.runId, meant)))) === 0;
    const why = removed ? "That turn has already been taken back" : "That turn is no longer the last";
    throw new AppError("conflict", `${why}, so nothing was changed.`, { removed });
  }
  requireIdle(await liveRunOf(q, sessionId));
  if (!newest) throw new AppError("conflict", "This session has no turn yet.");
  return newest.runId;
}

/** Files go first, so that a conflict there leaves the conversation as it was. */
async function takeBackLastTurn<T>(
  actor: Actor,
  sessionId: string,
  body: UndoBody,
  then: (tx: Tx, session: SessionRow, runId: string, removed: MessageRow[]) => Promise<T>,
): Promise<T> {
  await ownSession(db(), actor, sessionId);
  const runId = await lastTurn(db(), sessionId, body.run_id);
  if (body.restore_files) await restoreRunFiles(actor, runId);
  return transaction(async (tx) => {
    const session = await lockOwnSession(tx, actor, sessionId);
    await lastTurn(tx, sessionId, runId);
    const ofTurn = and(eq(messages.sessionId, sessionId), eq(messages.runId, runId));
    const removed = await tx
      .select()
      .from(messages)
      .where(and(ofTurn, isNull(messages.taskId)))
      .orderBy(asc(messages.position));
    const setupDue = session.setupDue || (await losesSetup(tx, runId, body.restore_files));
    await tx.delete(messages).where(ofTurn);
    await updateSession(tx, session, { contextTokens: 0, lastPrompt: null, grantedHosts: [], setupDue });
    appendEvent(tx, { sessionId, runId: null }, "turn.removed", { removed_run_id: runId });
    return then(tx, session, runId, removed);
  });
}

export function undoTurn(actor: Actor, sessionId: string, body: UndoBody): Promise<{ removed_messages: number }> {
  return takeBackLastTurn(actor, sessionId, body, async (_tx, _session, _runId, removed) => ({
    removed_messages: removed.filter(({ content, attachments }) => content !== "" || attachments.length > 0).length,
  }));
}

/** Steering was part of what the person asked for, so it is asked again too, unless the new wording has it already. */
function inputForRetry(requests: MessageRow[], { input, keep_steering }: RetryBody): string {
  const [original, ...steering] = requests.map(({ content }) => content);
  const isMissing = (text: string): boolean => !input || !`\n${input}\n`.includes(`\n${text}\n`);
  return [input ?? original, ...(keep_steering ? steering.filter(isMissing) : [])].filter(Boolean).join("\n\n");
}

/** Nothing was wrong with the work that a budget cut short, and doing it again would cost as much again. */
function goOnAfterBudget(actor: Actor, sessionId: string, meant?: string): Promise<RunStarted | null> {
  return transaction(async (tx) => {
    const session = await lockOwnSession(tx, actor, sessionId);
    const { run } = await findRun(tx, await lastTurn(tx, sessionId, meant));
    if (run.failureCode !== "budget" || run.steps === 0) return null;
    const input = "Go on from where the budget stopped you.";
    return started(await beginRun(tx, session, { input, attachments: [], interactive: run.interactive }));
  });
}

export async function retryTurn(actor: Actor, sessionId: string, body: RetryBody): Promise<RunStarted> {
  const goneOn = !body.input && !body.restore_files && (await goOnAfterBudget(actor, sessionId, body.run_id));
  if (goneOn) return goneOn;
  if (body.restore_files) {
    // A run that is refused must not have had its files taken back first.
    const { model } = await ownSession(db(), actor, sessionId);
    await Promise.all([resolveModel(db(), model), requireDiskSpace()]);
  }
  return takeBackLastTurn(actor, sessionId, body, async (tx, session, runId, removed) => {
    const { run } = await findRun(tx, runId);
    const requests = removed.filter(({ role }) => role === "user");
    const input = inputForRetry(requests, body);
    const attachments = requests[0]?.attachments ?? [];
    return started(await beginRun(tx, session, { input, attachments, interactive: run.interactive }));
  });
}

export function compactSession(actor: Actor, sessionId: string): Promise<RunStarted> {
  return transaction(async (tx) => {
    const session = await lockOwnSession(tx, actor, sessionId);
    await lastTurn(tx, sessionId);
    return started(await beginRun(tx, session, { input: null, attachments: [], interactive: true }));
  });
}
