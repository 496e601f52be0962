import { setTimeout as sleep } from "node:timers/promises";
import { isDatabaseDown } from "@/db/failures";
import { log } from "@/lib/base/log";
import { codeOf, PlainError } from "@/lib/base/plain-error";
import type { Workspace } from "@/lib/files/workspace";
import { countChangedFiles, type Ending, endRun } from "@/lib/gate/end-run";
import { settleRun } from "@/lib/gate/reconcile";
import { sessionContextOf } from "@/lib/gate/session-context";
import { ModelError } from "@/lib/model/errors";
import { isAppError } from "@/lib/protocol/errors";
import { type CallRow, openCallsOf } from "@/lib/runs/calls";
import { LeaseLost, withLease } from "@/lib/runs/lease";
import { injectPendingInputs } from "@/lib/runs/messages";
import { parkRun } from "@/lib/runs/queue";
import { requeueRun } from "@/lib/runs/requeue";
import { emit, type HeldRun, updateRun } from "@/lib/runs/runs";
import { type SessionRow, updateSession } from "@/lib/runs/sessions";
import { beginTask, isDelegated } from "@/lib/runs/tasks";
import { readSettings } from "@/lib/settings/settings";
import { sealSnapshot } from "@/lib/undo/direct";
import { hasOpenSnapshot } from "@/lib/undo/store";
import { placeOf } from "@/lib/workspaces/workspaces";
import { landChanges, releaseHeld } from "./changes";
import { noteEndedJobs } from "./ended-jobs";
import { executeCalls, type StartedCall, startCall, writerFor } from "./execute";
import { isSendingInBackground, outgoingGateOf } from "./outgoing";
import { type CallToPreview, makePreviews, type Previews } from "./preview";
import { reviewCalls } from "./review";
import { RunFailure, type RunHandle, type RunState } from "./run-handle";
import { isCompactingByHand, isTimeForSetup, takeStep } from "./step";

const MOST_INTERRUPTIONS = 3;
const MOST_OUTAGES = 5;
const SENDING_POLL_MS = 50;

type Next =
  | { kind: "step"; state: RunState }
  | { kind: "call"; state: RunState; started: StartedCall[] }
  | { kind: "preview"; state: RunState; calls: CallToPreview[] }
  | { kind: "end"; session: SessionRow; ending: Ending }
  | { kind: "land"; workspace: Workspace; keepsUndo: boolean; call: CallRow }
  | { kind: "seal"; workspace: Workspace }
  | { kind: "look again" | "being sent" | "parked" | "requeued" };

/**
 * Advances a run until it ends, needs a person or must change workers. Each pass
 * reads the rows afresh, so resuming after a wait or a crash is the same as going round again.
 */
export async function advanceRun(handle: RunHandle): Promise<void> {
  let failure: Ending | null = null;
  let previews: Previews = new Map();
  for (let outages = 0; ; ) {
    try {
      const next = await withLease(handle.lease, (held) => chooseNext(held, handle, failure, previews));
      // Previews serve only the pass that follows them, since any other work may change what they show.
      previews = next.kind === "preview" ? await makePreviews(handle, next.state, next.calls) : new Map();
      if (next.kind === "step") await takeStep(handle, next.state);
      else if (next.kind === "call") await executeCalls(handle, next.state, next.started, outgoingGateOf);
      else if (next.kind === "land") await landChanges(handle, next.workspace, next.keepsUndo, next.call);
      else if (next.kind === "being sent") await sleep(SENDING_POLL_MS);
      else if (next.kind === "end" && (await finish(handle, next.session, next.ending))) return;
      else if (next.kind === "seal") await sealSnapshot(next.workspace, handle.lease.runId, writerFor(handle));
      // A rule that was added while the gate was opening could not yet see it.
      else if (next.kind === "parked") return await settleRun(handle.lease.runId);
      else if (next.kind === "requeued") return;
      if (next.kind === "step" || next.kind === "call") outages = 0;
    } catch (error) {
      if (error instanceof LeaseLost) return;
      // The next pass waits for the database, and then finds what is left to do.
      if (isDatabaseDown(error) && ++outages < MOST_OUTAGES) continue;
      if (failure || isDatabaseDown(error)) throw error;
      failure = endingOf(error, handle);
    }
  }
}

async function chooseNext(held: HeldRun, handle: RunHandle, failure: Ending | null, previews: Previews): Promise<Next> {
  const { tx, run, session } = held;
  const open = await openCallsOf(held);
  const hasTasks = open.some(isDelegated);
  const park = (): Promise<Next> => parkRun(held).then(() => ({ kind: "parked" }));
  // Whatever would end it will still hold when its last subagent has ended.
  const end = async (ending: Ending): Promise<Next> => (hasTasks ? park() : { kind: "end", session, ending });
  // A landing that has begun is finished, whatever has happened since.
  const landing = open.find(({ call }) => call.stage === "landing")?.call;
  if (landing && !failure) {
    const [workspace, settings] = await Promise.all([placeOf(tx, session), readSettings(tx)]);
    return { kind: "land", workspace, keepsUndo: settings.undo_points, call: landing };
  }
  if (run.stoppedBy) return end({ status: "stopped", reason: "user" });
  if (run.interruptions >= MOST_INTERRUPTIONS) return end({ status: "stopped", reason: "external" });
  // An error caused by cancelling is not a failure of the run.
  if (failure && !handle.cancel.reason) return end(failure);
  await noteResumption(held);
  // A call that Holdpoint raised may still be open when the model has had its last word.
  const isAnswered = run.output !== null && run.pendingInputs.length === 0;
  if (isAnswered && open.length === 0) return end({ status: "completed" });
  if (handle.cancel.reason || handle.leaving.aborted) {
    await requeueRun(held, handle.cancel.reason !== null);
    return { kind: "requeued" };
  }

  const context = await sessionContextOf(tx, session, run.id);
  if (context.ownerDisabled) return end({ status: "stopped", reason: "external" });
  const { workspace } = context;
  const state = { ...context, session, run };
  if (open.length > 0) {
    if (await isSendingInBackground(held, open)) return { kind: "being sent" };
    const review = await reviewCalls(held, context, open, previews);
    if (review.kind === "finished") return { kind: "look again" };
    if (review.kind === "preview") return { ...review, state };
    if (review.kind === "delegate") {
      for (const task of review.tasks) await beginTask(held, (await startCall(held, task)).call);
      return { kind: "look again" };
    }
    if (review.kind === "start" && review.cleared.call.stage === "held") {
      await releaseHeld(held, review.cleared);
      return { kind: "land", workspace, keepsUndo: context.settings.undo_points, call: review.cleared.call };
    }
    if (review.kind === "start") {
      const started: StartedCall[] = [];
      for (const cleared of [review.cleared, ...review.beside]) started.push(await startCall(held, cleared));
      return { kind: "call", state, started };
    }
    // What colleagues change in a shared folder during the wait is not this turn's doing.
    if (workspace.kind === "directory" && !hasTasks && hasOpenSnapshot(session.id, run.id))
      return { kind: "seal", workspace };
    return park();
  }

  if (run.steps >= context.settings.max_steps) {
    const error = `The agent reached the limit of ${context.settings.max_steps} steps. Send a message to let it go on.`;
    return end({ status: "failed", code: "max_steps", error });
  }
  // A command that the workspace is given later is for new copies, and not for one in use.
  if (!workspace.setup && isTimeForSetup(state)) await updateSession(tx, session, { setupDue: false });
  if (!isCompactingByHand(run)) {
    await injectPendingInputs(held);
    if (!run.parentId) await noteEndedJobs(held);
  }
  return { kind: "step", state };
}

async function noteResumption(held: HeldRun): Promise<void> {
  const { queued, interrupted } = held.run;
  if (queued) emit(held, "run.dequeued", {});
  if (interrupted) emit(held, "run.resumed", { reason: "external" });
  if (queued || interrupted) await updateRun(held, { queued: false, interrupted: false });
}

/** False when steering arrived at the last moment, so that the run goes on to read it. */
async function finish(handle: RunHandle, session: SessionRow, ending: Ending): Promise<boolean> {
  const changedFiles = await countChangedFiles(session, handle.lease.runId, writerFor(handle));
  return withLease(handle.lease, async (held) => {
    if (ending.status === "completed" && held.run.pendingInputs.length > 0) return false;
    await endRun(held, ending, changedFiles);
    return true;
  });
}

function endingOf(error: unknown, handle: RunHandle): Ending {
  const failed = (code: string, message: string): Ending => ({ status: "failed", code, error: message });
  if (error instanceof RunFailure || error instanceof ModelError || isAppError(error)) {
    return failed(error.code, error.message);
  }
  if (error instanceof PlainError) return failed("workspace", error.message);
  if (codeOf(error) === "ENOSPC") return failed("disk_full", "The server's disk is full. Ask an admin to make room.");
  if (!handle.cancel.reason) log().error({ error, runId: handle.lease.runId }, "a run failed");
  return failed(
    "internal_error",
    "Something went wrong on the server. Retry, and if it fails again ask an admin to read the log.",
  );
}
