import { db, retryWhileDatabaseDown } from "@/db/client";
import { calls } from "@/db/schema/sessions";
import type { CancelReason } from "@/lib/base/cancel";
import { PlainError } from "@/lib/base/plain-error";
import { withAbridgedArguments } from "@/lib/events/large-arguments";
import { judgeInWorkspace, sessionContextOf } from "@/lib/gate/session-context";
import { summaryOf } from "@/lib/protocol/rules";
import { factsOf } from "@/lib/protocol/tools";
import { resolveModel } from "@/lib/providers/models";
import { hasBackgroundCommands } from "@/lib/runs/background";
import { type CallResult, type CallRow, finishCall, updateCall } from "@/lib/runs/calls";
import { withDiscardedChanges } from "@/lib/runs/discarded";
import { LeaseLost, withLease } from "@/lib/runs/lease";
import { INTERRUPTED_NOTE } from "@/lib/runs/requeue";
import { emit, type HeldRun, turnIdOf, updateRun } from "@/lib/runs/runs";
import { updateSession } from "@/lib/runs/sessions";
import type { OutgoingGate, ToolContext, ToolResult } from "@/lib/tools/tool";
import { openSnapshot, sealSnapshot, type Write } from "@/lib/undo/direct";
import { hasOpenSnapshot } from "@/lib/undo/store";
import { prepareWorkspace } from "@/lib/workspaces/workspaces";
import { holdOrRelease, landChanges, type Offered, offerChanges } from "./changes";
import { explainFailure } from "./failures";
import { masked } from "./mask";
import type { ClearedCall } from "./review";
import type { RunHandle, RunState } from "./run-handle";

export interface StartedCall extends ClearedCall {
  grantedHosts: string[];
  /** `performance.now()` when the lease and Stop were last checked. */
  checkedAt: number;
}

type CallHandle = RunHandle & { outgoing: OutgoingGate };

const STALE_CHECK_MS = 250;
const MOST_HOSTS_OFFERED = 5;

const CANCEL_NOTES: Record<CancelReason, string> = {
  user: "The user stopped the run during this call, so it may have done only part of its work.",
  external: INTERRUPTED_NOTE,
};

const CUT_STATUS = { user: "cancelled", external: "interrupted" } as const;

/** Marks the call as started, in the transaction that checked Stop and judged it. From here it is never run again. */
export async function startCall(held: HeldRun, cleared: ClearedCall): Promise<StartedCall> {
  const { call, gate, verdict, byApproval } = cleared;
  const grantedHosts = factsOf(call.name).usesGrantedHosts && !verdict.readOnly ? held.session.grantedHosts : [];
  if (grantedHosts.length > 0) await updateSession(held.tx, held.session, { grantedHosts: [] });
  await updateCall(held, call, { status: "running", startedAt: new Date(), stage: verdict.staged ? "running" : null });
  const allowed_by =
    byApproval && gate?.decidedBy
      ? { reason: `Approved by ${gate.decidedBy.name}.`, rule: null }
      : { reason: verdict.reason, rule: verdict.rule && summaryOf(verdict.rule) };
  const started = { call_id: call.id, name: call.name, arguments: call.arguments, allowed_by };
  emit(held, "tool.started", withAbridgedArguments(call, started));
  return { ...cleared, grantedHosts, checkedAt: performance.now() };
}

/** Runs them side by side, and records their results in the model's order. */
export async function executeCalls(
  handle: RunHandle,
  state: RunState,
  calls: StartedCall[],
  gateOf: (handle: RunHandle, call: CallRow) => OutgoingGate,
): Promise<void> {
  const running = calls.map((started) => {
    const result = runTool({ ...handle, outgoing: gateOf(handle, started.call) }, state, started).catch(
      (error: unknown): ToolResult => {
        if (error instanceof LeaseLost) throw error;
        return { failed: true, output: handle.cancel.reason ? "" : explainFailure(error, started.call) };
      },
    );
    return { started, result };
  });
  const settled = Promise.allSettled(running.map(({ result }) => result));
  try {
    for (const { started, result } of running) await recordResult(handle, state, started, await result);
  } finally {
    await settled;
  }
}

async function recordResult(
  handle: RunHandle,
  state: RunState,
  started: StartedCall,
  result: ToolResult,
): Promise<void> {
  const { call } = started;
  let outcome = toCallResult(started, result, result.failed ? handle.cancel.reason : null);
  let offered: Offered | undefined;
  try {
    offered = result.changes && (await offerChanges(handle, state, started, result.changes));
  } catch (error) {
    const { reason } = handle.cancel;
    outcome = reason
      ? toCallResult(started, result, reason)
      : withDiscardedChanges(call, outcome, { status: "error", output: explainFailure(error, call) });
  }
  await handle.live.flush(handle.lease);
  const lands = await withLease(handle.lease, async (held) => {
    if (result.askAgain) return updateCall(held, call, { status: "pending", gateId: null, stage: null });
    const lands = offered && (await holdOrRelease(held, state, started, offered, outcome));
    if (!offered && (!(await finishCall(held, call, outcome)) || handle.cancel.reason)) return;
    if (held.run.interruptions > 0) await updateRun(held, { interruptions: 0 });
    await offerHosts(held, call, result.refusedHosts ?? []);
    return lands;
  });
  if (lands) await landChanges(handle, state.workspace, state.settings.undo_points, call, offered);
  // In a shared folder, the shorter the time between two snapshots, the less of others' work falls between them.
  const isShared = state.workspace.kind === "directory" && !state.run.parentId;
  if (!isShared || !writesDirectly(started) || !hasOpenSnapshot(call.sessionId, call.runId)) return;
  if (await retryWhileDatabaseDown(() => hasBackgroundCommands(db(), call.sessionId))) return;
  await sealSnapshot(state.workspace, call.runId, writerFor(handle));
}

export const writerFor =
  ({ lease }: RunHandle): Write =>
  (work) =>
    withLease(lease, ({ tx }) => work(tx));

/** Every other change to the workspace is a change set, which says exactly what it did. */
function writesDirectly({ call, verdict }: ClearedCall): boolean {
  return factsOf(call.name).effect === "runs_command" && !verdict.readOnly && !verdict.staged;
}

async function runTool(handle: CallHandle, state: RunState, started: StartedCall): Promise<ToolResult> {
  const { call, tool, args } = started;
  await retryWhileDatabaseDown(() => prepareWorkspace(state.workspace, handle.cancel.signal));
  if (state.settings.undo_points && writesDirectly(started)) {
    await retryWhileDatabaseDown(() =>
      openSnapshot(state.workspace, turnIdOf(state.run), writerFor(handle), handle.cancel.signal),
    );
  }
  const context = await contextFor(handle, state, started);
  if (performance.now() - started.checkedAt > STALE_CHECK_MS) await checkAgain(handle, call);
  handle.cancel.signal.throwIfAborted();
  return withoutSecrets(state, await tool.run(args, context));
}

/** After a slow undo point or a frozen process, the run may have been stopped or taken over, or the call denied. */
function checkAgain({ lease, cancel }: RunHandle, call: CallRow): Promise<void> {
  return withLease(lease, async ({ tx, run, session }) => {
    if (run.stoppedBy) return cancel.cancel("user");
    const verdict = await judgeInWorkspace(
      { tool: call.name, arguments: call.arguments },
      await sessionContextOf(tx, session),
    );
    if (verdict.verdict === "deny") throw new PlainError(`Denied just before it ran: ${verdict.reason}`);
  });
}

async function withoutSecrets(state: RunState, result: ToolResult): Promise<ToolResult> {
  const diff = result.details?.diff && (await masked(state, result.details.diff));
  return { ...result, output: await masked(state, result.output), details: { ...result.details, diff } };
}

async function contextFor(
  { lease, cancel, leaving, live, outgoing }: CallHandle,
  state: RunState,
  started: StartedCall,
): Promise<ToolContext> {
  const { call, gate, verdict, grantedHosts } = started;
  return {
    callId: call.id,
    runId: call.runId,
    turnId: turnIdOf(state.run),
    sessionId: call.sessionId,
    userId: call.userId,
    workerId: lease.workerId,
    workspace: state.workspace,
    settings: state.settings,
    policy: state.policy,
    connections: state.connections,
    outgoing,
    leaving,
    verdict,
    approved: Boolean(gate?.decidedBy) || verdict.source === "rule" || verdict.source === "setup",
    approvedBase: (gate?.decidedBy && gate.base) || null,
    grantedHosts,
    response: gate?.response ?? null,
    canSeeImages:
      call.name !== "shell" && (await retryWhileDatabaseDown(() => resolveModel(db(), state.run.model))).seesImages,
    cancel,
    progress(chunk) {
      if (!state.run.parentId)
        live.add(lease, { type: "tool.progress", payload: { call_id: call.id, name: call.name, chunk } });
    },
    write: (work) => withLease(lease, ({ tx }) => work(tx)),
  };
}

/** Notes go first, because a shortened output must end with the line that names its stored copy. */
export function toCallResult({ call, gate }: StartedCall, result: ToolResult, cutBy: CancelReason | null): CallResult {
  const parts = [
    call.originalArguments &&
      `The person edited the call before approving it. It ran as: ${JSON.stringify(call.arguments)}`,
    gate?.decidedBy && gate.comment && `${gate.decidedBy.name} approved it with this comment: ${gate.comment}`,
    cutBy && CANCEL_NOTES[cutBy],
    result.output,
  ];
  const ended = result.failed ? "error" : "ok";
  return {
    status: cutBy ? CUT_STATUS[cutBy] : ended,
    output: parts.filter(Boolean).join("\n\n"),
    shownOutput: result.shownOutput,
    details: result.details,
    images: result.images,
  };
}

async function offerHosts({ tx }: HeldRun, cause: CallRow, hosts: string[]): Promise<void> {
  if (hosts.length === 0) return;
  const { id: raisedBy, sessionId, runId, userId, messageId } = cause;
  await tx
    .insert(calls)
    .values(
      hosts
        .slice(0, MOST_HOSTS_OFFERED)
        .map((host) => ({ sessionId, runId, userId, messageId, raisedBy, name: "network", arguments: { host } })),
    );
}
