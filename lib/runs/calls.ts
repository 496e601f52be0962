import { and, asc, desc, eq, isNotNull, isNull, sql } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { notify } from "@/db/notifications";
import { prebuilt, prebuiltUpdate } from "@/db/prebuilt";
import { calls, gates } from "@/db/schema/sessions";
import { changeSetPath } from "@/lib/changes/change-set";
import { removeRequest } from "@/lib/connections/http/stored-request";
import { withAbridgedArguments } from "@/lib/events/large-arguments";
import type { ModelImage } from "@/lib/model/types";
import type { PolicyContext } from "@/lib/policy/types";
import type { CallDetails, CallStatus } from "@/lib/protocol/events";
import { removeTree } from "@/lib/storage/remove";
import { withDiscardedChanges, withWhatStands } from "./discarded";
import { emit, type HeldRun } from "./runs";
import { isSetup, reportSetup } from "./setup";

export type CallRow = typeof calls.$inferSelect;
export type GateRow = typeof gates.$inferSelect;

/** A call with no result yet, and the newest gate that was opened for it. */
export interface OpenCall {
  call: CallRow;
  gate: GateRow | null;
}

export interface CallResult {
  status: CallStatus;
  output: string;
  shownOutput?: string;
  details?: CallDetails;
  images?: ModelImage[];
}

const LOOP_GUARD_CALLS = 3;
const isUnfinished = sql`${calls.status} in ('pending', 'running')`;
const ofRun = eq(calls.runId, sql.placeholder("runId"));

const updateRow = prebuiltUpdate(calls);
const readOpenCalls = prebuilt((q) =>
  q
    .select({ call: calls, gate: gates })
    .from(calls)
    .leftJoin(gates, eq(gates.id, calls.gateId))
    .where(and(ofRun, isUnfinished))
    .orderBy(isNull(calls.sentBy), asc(calls.position)),
);

const readRecentCalls = prebuilt((q) =>
  q
    .select({ tool: calls.name, arguments: calls.arguments, output: calls.output })
    .from(calls)
    .where(and(ofRun, isNotNull(calls.output), isNotNull(calls.startedAt), isNull(calls.sentBy)))
    .orderBy(desc(calls.position))
    .limit(LOOP_GUARD_CALLS),
);

/** In the model's order, after any requests that an earlier command left behind. */
export function openCallsOf({ tx, run }: HeldRun): Promise<OpenCall[]> {
  return readOpenCalls(tx, { runId: run.id });
}

export async function updateCall({ tx }: HeldRun, call: CallRow, changes: Partial<CallRow>): Promise<void> {
  await updateRow(tx, call.id, changes);
  Object.assign(call, changes);
}

/** Whatever ends a call whose changes have not landed, the model must hear that they never will. */
function withStageNote(call: CallRow, result: CallResult): CallResult {
  if (call.stage === "held" && call.staged) return withDiscardedChanges(call, call.staged.result, result);
  if (call.stage !== "running" || (result.status !== "interrupted" && result.status !== "cancelled")) return result;
  const note = withWhatStands(call, "It was staged, so NONE of its changes to the workspace landed.");
  return { ...result, output: `${note} As for anything outside the workspace:\n${result.output}` };
}

export function durationOf({ staged, startedAt }: CallRow): number {
  return staged?.ranMs ?? (startedAt ? Math.max(0, Date.now() - startedAt.getTime()) : 0);
}

/** Gives a call its one result. False, with nothing changed, if it has one already. */
export async function finishCall(held: HeldRun, call: CallRow, result: CallResult): Promise<boolean> {
  const { status, output, details = {}, images } = withStageNote(call, result);
  const finished = await held.tx
    .update(calls)
    .set({ status, output, images, outputId: details.output_id, stage: null, staged: null })
    .where(and(eq(calls.id, call.id), isUnfinished))
    .returning({ id: calls.id });
  if (finished.length === 0) return false;
  if (call.staged) held.tx.afterCommit.push(() => removeTree(changeSetPath(call.id)));
  if (call.sentBy) {
    notify(held.tx, "outgoing", call.id);
    held.tx.afterCommit.push(() => removeRequest({ sessionId: call.sessionId, callId: call.id }));
  }
  const completed = {
    call_id: call.id,
    name: call.name,
    status,
    output: result.shownOutput ?? output,
    duration_ms: durationOf(call),
    arguments: call.startedAt ? undefined : call.arguments,
    details,
  };
  emit(held, "tool.completed", withAbridgedArguments(call, completed));
  if (isSetup(call)) reportSetup(held, status);
  return true;
}

/** The run's last results, oldest first, for the loop guard. */
export async function recentCallsOf(q: Queryable, runId: string): Promise<PolicyContext["recentCalls"]> {
  const rows = await readRecentCalls(q, { runId });
  return rows.reverse().map((row) => ({ ...row, output: row.output ?? "" }));
}
