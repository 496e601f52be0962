import { db } from "@/db/client";
import { isDatabaseDown } from "@/db/failures";
import { log } from "@/lib/base/log";
import { usageOf } from "@/lib/protocol/usage";
import { type CallResult, finishCall, openCallsOf } from "@/lib/runs/calls";
import { LeaseLost } from "@/lib/runs/lease";
import { injectPendingInputs } from "@/lib/runs/messages";
import { INTERRUPTED_NOTE } from "@/lib/runs/requeue";
import { emit, type HeldRun, updateRun } from "@/lib/runs/runs";
import { notifySessionList, type SessionRow } from "@/lib/runs/sessions";
import { returnToParent } from "@/lib/runs/tasks";
import { endFiring } from "@/lib/schedules/schedules";
import { sealSnapshot, type Write } from "@/lib/undo/direct";
import { type ChangedFileCount, changedFileCount } from "@/lib/undo/points";
import { hasOpenSnapshot } from "@/lib/undo/store";
import { queueWebhook } from "@/lib/webhooks/events";
import { placeOf } from "@/lib/workspaces/workspaces";
import { abandonGate } from "./close";

export type Ending =
  | { status: "completed" }
  | { status: "failed"; code: string; error: string }
  | { status: "stopped"; reason: "user" | "external" };

const LONGEST_ANSWER = 50_000;

/** Counts the files that a run changed. It reads the disk, so it comes before the transaction that ends the run. */
export async function countChangedFiles(session: SessionRow, runId: string, write: Write): Promise<ChangedFileCount> {
  try {
    if (hasOpenSnapshot(session.id, runId)) await sealSnapshot(await placeOf(db(), session), runId, write);
    return await changedFileCount(db(), runId);
  } catch (error) {
    if (isDatabaseDown(error) || error instanceof LeaseLost) throw error;
    log().warn({ error, runId }, "the run's file changes could not be recorded");
    return { count: 0 };
  }
}

/** The one way a run ends. It leaves no gate open, no call without a result and no steering unread. */
export async function endRun(held: HeldRun, proposed: Ending, changedFiles: ChangedFileCount): Promise<void> {
  const { tx, run, session } = held;
  // A Stop that was acknowledged wins over whatever the worker had in mind.
  const ending: Ending = run.stoppedBy ? { status: "stopped", reason: "user" } : proposed;
  const output = run.output ?? "";
  const endedAt = new Date();
  await updateRun(held, {
    status: ending.status,
    failureCode: ending.status === "failed" ? ending.code : null,
    leaseOwner: null,
    queued: false,
    systemPrompt: null,
    endedAt,
    prunableSince: endedAt,
  });
  await closeOpenCalls(held, ending);
  await injectPendingInputs(held);
  if (run.parentId) return returnToParent(held, run.parentId, resultOfTask(ending, output));
  if (changedFiles.count > 0 || changedFiles.not_kept) emit(held, "files.changed", changedFiles);

  if (session.scheduleId)
    await endFiring(tx, { scheduleId: session.scheduleId, sessionId: session.id, runId: run.id }, ending);

  const usage = usageOf(run);
  if (ending.status === "completed") emit(held, "run.completed", { output, usage });
  else if (ending.status === "failed") emit(held, "run.failed", { error: ending.error, code: ending.code, usage });
  else emit(held, "run.stopped", { reason: ending.reason, stopped_by: run.stoppedBy, usage });
  notifySessionList(tx, session);
  queueWebhook(tx, {
    type: "run.ended",
    sessionId: session.id,
    runId: run.id,
    userId: run.userId,
    status: ending.status,
  });
}

function resultOfTask(ending: Ending, answer: string): CallResult {
  const partWay = "What it had already done stands.";
  if (ending.status === "failed") return { status: "error", output: `The subagent failed: ${ending.error} ${partWay}` };
  if (ending.status === "stopped") {
    const status = ending.reason === "user" ? "cancelled" : "interrupted";
    return { status, output: `The subagent was stopped before it had finished. ${partWay}` };
  }
  const cut = answer.length > LONGEST_ANSWER ? `\n[Cut here, of ${answer.length} characters.]` : "";
  return {
    status: "ok",
    output: answer.slice(0, LONGEST_ANSWER).toWellFormed() + cut || "The subagent gave no answer.",
  };
}

async function closeOpenCalls(held: HeldRun, ending: Ending): Promise<void> {
  const byUser = ending.status === "stopped" && ending.reason === "user";
  const cause = byUser ? "The user stopped the run" : "The run ended";
  for (const { call, gate } of await openCallsOf(held)) {
    if (gate?.status === "open") await abandonGate(held, gate, "cancelled");
    if (call.status === "running") await finishCall(held, call, { status: "interrupted", output: INTERRUPTED_NOTE });
    else {
      const output = call.stage === "held" ? `${cause}.` : `${cause} before this call started. It did not run.`;
      await finishCall(held, call, { status: "cancelled", output });
    }
  }
}
