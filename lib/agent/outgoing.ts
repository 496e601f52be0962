import { eq } from "drizzle-orm";
import { retryWhileDatabaseDown } from "@/db/client";
import { calls, gates } from "@/db/schema/sessions";
import { type Tx, transaction } from "@/db/transaction";
import { removeRequest } from "@/lib/connections/http/stored-request";
import { policyDenial } from "@/lib/gate/decide";
import { sessionContextOf } from "@/lib/gate/session-context";
import { logVerdict, withNobodyToAsk } from "@/lib/gate/verdicts";
import { judge } from "@/lib/policy/judge";
import { stillWanted } from "@/lib/runs/background";
import { type CallResult, type CallRow, finishCall, type OpenCall } from "@/lib/runs/calls";
import { withLease } from "@/lib/runs/lease";
import { type HeldRun, holdRun, isLive, liveRunOf } from "@/lib/runs/runs";
import { lockSession, notifySessionList } from "@/lib/runs/sessions";
import type { OutgoingCall, OutgoingGate, OutgoingState, ToolResult } from "@/lib/tools/tool";
import { startCall, toCallResult } from "./execute";
import { reviewCalls } from "./review";
import type { RunHandle } from "./run-handle";

const NOBODY_TO_ASK =
  "Denied: this needs a person's approval, and the run that started this background command has ended. Send it from a command in the foreground.";

type Locked = <T>(work: (held: HeldRun) => Promise<T>) => Promise<T>;

/**
 * Takes what a running command sends through the same review as the model's own calls. The run's loop is busy with that
 * command, so these passes stand in for it; whatever still waits when the command ends is left to the loop.
 */
export function outgoingGateOf(handle: RunHandle, cause: CallRow): OutgoingGate {
  if (cause.arguments.run_in_background) {
    const advance: OutgoingGate["advance"] = (call) =>
      retryWhileDatabaseDown(() => transaction((tx) => advanceFromBackground(tx, handle, cause, call)));
    return { advance };
  }
  const locked: Locked = (work) => withLease(handle.lease, work);
  return { advance: (call) => locked((held) => advanceCall(held, handle, cause, call, locked)) };
}

/** A background command sends its approved requests while the loop goes on, which must not take them for interrupted. */
export async function isSendingInBackground({ tx }: HeldRun, open: OpenCall[]): Promise<boolean> {
  const senders = open.flatMap(({ call }) => (call.sentBy && call.status === "running" && call.raisedBy) || []);
  return senders.length > 0 && (await stillWanted(tx, senders)).size > 0;
}

async function findCall(tx: Tx, id: string): Promise<OpenCall | undefined> {
  const rows = await tx
    .select({ call: calls, gate: gates })
    .from(calls)
    .leftJoin(gates, eq(gates.id, calls.gateId))
    .where(eq(calls.id, id));
  return rows[0];
}

function resultOf({ status, output }: CallRow): CallResult | null {
  return status === "pending" || status === "running" ? null : { status, output: output ?? "" };
}

/** Which calls this process has marked started and not yet begun to send, in case the commit's answer was lost. */
const startedAt = new WeakMap<OutgoingCall, { time: number | undefined; state: OutgoingState }>();

async function advanceCall(
  held: HeldRun,
  handle: RunHandle,
  cause: CallRow,
  outgoing: OutgoingCall,
  locked: Locked,
): Promise<OutgoingState> {
  const { tx, run, session } = held;
  const { sessionId, userId, messageId } = cause;
  const row = { ...outgoing, sessionId, userId, messageId, runId: run.id, raisedBy: cause.id };
  await tx.insert(calls).values(row).onConflictDoNothing();
  const [entry, context] = await Promise.all([findCall(tx, outgoing.id), sessionContextOf(tx, session)]);
  if (!entry) throw new Error("The call was not stored.");
  const result = resultOf(entry.call);
  if (result) return { kind: "finished", result };
  if (entry.call.status === "running") {
    const own = startedAt.get(outgoing);
    return own && own.time === entry.call.startedAt?.getTime() ? own.state : { kind: "being sent" };
  }
  if (run.stoppedBy || context.ownerDisabled) return { kind: "waiting" };

  const review = await reviewCalls(held, context, [entry], new Map());
  // The session is listed as waiting for as long as the approval is open.
  if (entry.call.gateId && (review.kind !== "waiting" || entry.call.gateId !== entry.gate?.id))
    notifySessionList(tx, session);
  if (review.kind === "finished") return advanceCall(held, handle, cause, outgoing, locked);
  // A worker that is leaving might cut it short, so the next one sends it.
  if (review.kind !== "start" || handle.leaving.aborted) return { kind: "waiting" };
  const started = await startCall(held, review.cleared);
  const finish = async (sent: ToolResult): Promise<CallResult> => {
    const outcome = toCallResult(started, sent, sent.failed ? handle.cancel.reason : null);
    await locked((again) => finishCall(again, started.call, outcome));
    return outcome;
  };
  const state: OutgoingState = { kind: "started", finish };
  startedAt.set(outgoing, { time: started.call.startedAt?.getTime(), state });
  return state;
}

/**
 * A background command outlives its run. What must be asked about joins whichever run is going now. All else is only
 * audited, since a call needs a run, and the loop would have to wait for every one of them.
 */
async function advanceFromBackground(
  tx: Tx,
  handle: RunHandle,
  cause: CallRow,
  outgoing: OutgoingCall,
): Promise<OutgoingState> {
  const session = await lockSession(tx, cause.sessionId);
  const [known, live, wanted, context] = await Promise.all([
    findCall(tx, outgoing.id),
    liveRunOf(tx, session.id),
    stillWanted(tx, [cause.id]),
    sessionContextOf(tx, session),
  ]);
  const verdict = judge({ tool: outgoing.name, arguments: outgoing.arguments }, context.policy);
  const runId = known?.call.runId ?? (verdict.verdict === "ask" ? live?.id : undefined);
  const held = runId && (await holdRun(tx, runId));
  if (held && (known || (isLive(held.run) && wanted.size > 0))) {
    if (wanted.size === 0) return { kind: "waiting" };
    const locked: Locked = (work) =>
      retryWhileDatabaseDown(() =>
        transaction(async (next) => {
          const again = await holdRun(next, runId);
          if (!again) throw new Error("The session has been deleted.");
          return work(again);
        }),
      );
    return advanceCall(held, handle, cause, outgoing, locked);
  }

  logVerdict(tx, context.owner, cause.runId, { ...cause, ...outgoing }, withNobodyToAsk(verdict));
  const finish = async (result: CallResult): Promise<CallResult> => {
    await removeRequest({ sessionId: session.id, callId: outgoing.id });
    return result;
  };
  if (verdict.verdict === "allow" && wanted.size > 0 && !context.ownerDisabled) {
    return { kind: "started", finish: ({ output, failed }) => finish({ status: failed ? "error" : "ok", output }) };
  }
  const output = verdict.verdict === "deny" ? policyDenial(verdict) : NOBODY_TO_ASK;
  return { kind: "finished", result: await finish({ status: "denied", output }) };
}
