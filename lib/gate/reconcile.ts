import { and, eq, inArray, type SQL, sql } from "drizzle-orm";
import { db } from "@/db/client";
import { gates, sessions } from "@/db/schema/sessions";
import { transaction } from "@/db/transaction";
import { log } from "@/lib/base/log";
import { judge } from "@/lib/policy/judge";
import type { Verdict } from "@/lib/policy/types";
import type { Person } from "@/lib/protocol/common";
import { requestBackgroundKill, sessionsWithBackgroundCommands } from "@/lib/runs/background";
import { type OpenCall, openCallsOf } from "@/lib/runs/calls";
import { type HeldRun, holdRun } from "@/lib/runs/runs";
import { lockSession } from "@/lib/runs/sessions";
import { abandonGate, isApproval, settleGate } from "./close";
import { judgeOpenCall } from "./held-changes";
import { policyContextFor, sessionContextOf } from "./session-context";
import { asksTheSamePeople, recordVerdict } from "./verdicts";

/** Whose calls a change bears on; everyone's when empty. */
export interface Reach {
  userId?: string;
  sessionId?: string;
}

function within({ userId, sessionId }: Reach): SQL | undefined {
  return and(userId ? eq(sessions.userId, userId) : undefined, sessionId ? eq(sessions.id, sessionId) : undefined);
}

/**
 * Logs a call's verdict, and is the one place that decides whether its open approval still stands. That is settled if the
 * call no longer asks, and cancelled if other people must now be asked; the run's next pass then raises a new one.
 */
export async function applyVerdict(held: HeldRun, owner: Person, open: OpenCall, verdict: Verdict): Promise<void> {
  await recordVerdict(held, owner, open, verdict);
  const { gate } = open;
  if (gate?.status !== "open" || !isApproval(gate)) return;
  if (verdict.verdict !== "ask") return settleGate(held, gate, verdict);
  if (!asksTheSamePeople(gate, verdict)) await abandonGate(held, gate, "cancelled");
}

/**
 * Applies a committed change of rules, role, mode or settings to calls that wait and to background commands. Safety
 * does not rest on this, since every call is judged again as it starts.
 */
export async function settleWaitingCalls(reach: Reach = {}): Promise<void> {
  const waiting = await db()
    .selectDistinct({ runId: gates.runId })
    .from(gates)
    .innerJoin(sessions, eq(sessions.id, gates.sessionId))
    .where(and(sql`${gates.status} = 'open'`, eq(gates.kind, "approval"), within(reach)));
  for (const { runId } of waiting) await settleRun(runId).catch(report);
  await endDeniedCommands(reach);
}

/** The sweeper does this too, in case the process that changed a rule died before it could. */
export async function endDeniedCommands(reach: Reach = {}): Promise<void> {
  const busyIds = await sessionsWithBackgroundCommands(db());
  if (busyIds.length === 0) return;
  const busy = await db()
    .select({ id: sessions.id })
    .from(sessions)
    .where(and(inArray(sessions.id, busyIds), within(reach)));
  for (const { id } of busy) await endDeniedCommandsOf(id).catch(report);
}

/** One session's trouble must not keep the change from the others. */
function report(error: unknown): void {
  log().warn({ error }, "a session could not be settled");
}

export function settleRun(runId: string): Promise<void> {
  return transaction(async (tx) => {
    const held = await holdRun(tx, runId);
    if (!held) return;
    const [context, open] = await Promise.all([sessionContextOf(tx, held.session, runId), openCallsOf(held)]);
    for (const { call, gate } of open) {
      if (gate?.status !== "open") continue;
      await applyVerdict(held, context.owner, { call, gate }, await judgeOpenCall(call, context));
    }
  });
}

function endDeniedCommandsOf(sessionId: string): Promise<void> {
  return transaction(async (tx) => {
    const policy = await policyContextFor(tx, await lockSession(tx, sessionId));
    await requestBackgroundKill(tx, sessionId, (command) => {
      const { verdict, source } = judge({ tool: "shell", arguments: { command } }, policy);
      return verdict === "deny" && source === "rule";
    });
  });
}
