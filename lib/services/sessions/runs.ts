import { db } from "@/db/client";
import { transaction } from "@/db/transaction";
import { stopRun } from "@/lib/gate/stop";
import type { Actor } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import type { NewRun, Run } from "@/lib/protocol/sessions";
import { usageOf } from "@/lib/protocol/usage";
import { beginRun } from "@/lib/runs/begin";
import { hasArrived, runStartedBy, runSteeredBy, steeringId } from "@/lib/runs/repeats";
import { emit, holdRun, isLive, liveRunOf, type RunRow, updateRun } from "@/lib/runs/runs";
import { claimUploads } from "@/lib/storage/uploads";
import { workspaceOf } from "@/lib/workspaces/workspaces";
import { lockOwnSession, requireOwner, visibleRun } from "./access";

const LONGEST_IDEMPOTENCY_KEY = 255;
const MOST_PENDING_INPUTS = 50;

function toRun(run: RunRow): Run {
  const { id, status, queued } = run;
  return {
    id,
    session_id: run.sessionId,
    status,
    queued,
    usage: usageOf(run),
    created_at: run.createdAt.toISOString(),
  };
}

export function requireIdle(live: RunRow | undefined): void {
  if (!live) return;
  throw new AppError("conflict", "A run is still going in this session. Steer it, or stop it first.", {
    run_id: live.id,
  });
}

export function checkKey(key: string | undefined): void {
  if (key && key.length > LONGEST_IDEMPOTENCY_KEY) {
    throw new AppError("validation", `Idempotency-Key: at most ${LONGEST_IDEMPOTENCY_KEY} characters`);
  }
}

export async function startRun(actor: Actor, sessionId: string, wanted: NewRun, idempotencyKey?: string): Promise<Run> {
  checkKey(idempotencyKey);
  return transaction(async (tx) => {
    const [session, live] = await Promise.all([lockOwnSession(tx, actor, sessionId), liveRunOf(tx, sessionId)]);
    const sending = { sessionId: session.id, text: wanted.input, key: idempotencyKey };
    const earlier = (await runStartedBy(tx, sending)) ?? (await runSteeredBy(tx, sending));
    if (earlier) return toRun(earlier);
    requireIdle(live);
    const attachments =
      wanted.attachments.length > 0
        ? await claimUploads(tx, { userId: actor.id, workspace: await workspaceOf(tx, session) }, wanted.attachments)
        : [];
    return toRun(await beginRun(tx, session, { ...wanted, attachments, idempotencyKey }));
  });
}

export async function getRun(actor: Actor, id: string): Promise<Run> {
  return toRun((await visibleRun(db(), actor, id)).run);
}

export async function requestStop(actor: Actor, id: string): Promise<{ id: string; status: "stop_requested" }> {
  await stopRun(id, actor, (held) => {
    if (!held || held.run.parentId) throw notFound("run");
    if (actor.role !== "admin") requireOwner(actor, held.session, "run");
  });
  return { id, status: "stop_requested" };
}

export async function steerRun(
  actor: Actor,
  id: string,
  text: string,
  idempotencyKey?: string,
): Promise<{ id: string; accepted: true }> {
  checkKey(idempotencyKey);
  return transaction(async (tx) => {
    const held = await holdRun(tx, id);
    if (!held) throw notFound("run");
    requireOwner(actor, held.session, "run");
    const sending = { sessionId: held.session.id, text, key: idempotencyKey };
    if (await hasArrived(tx, sending)) return { id, accepted: true };
    const { pendingInputs } = held.run;
    if (!isLive(held.run)) throw new AppError("conflict", "This run has ended. Send the message as a new run.");
    if (pendingInputs.length >= MOST_PENDING_INPUTS) {
      throw new AppError(
        "rate_limited",
        `${MOST_PENDING_INPUTS} messages are already waiting for the agent to read them.`,
      );
    }
    const input = { id: steeringId(sending), text };
    await updateRun(held, { pendingInputs: [...pendingInputs, input] });
    emit(held, "input.queued", { input_id: input.id, text });
    return { id, accepted: true };
  });
}
