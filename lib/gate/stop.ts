import { and, eq, inArray } from "drizzle-orm";
import { db } from "@/db/client";
import { notify } from "@/db/notifications";
import { runs, sessions } from "@/db/schema/sessions";
import { transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import type { Person } from "@/lib/protocol/common";
import { requestBackgroundKill, sessionsWithBackgroundCommands } from "@/lib/runs/background";
import { openCallsOf } from "@/lib/runs/calls";
import { type HeldRun, holdRun, isLive, runIsLive, updateRun } from "@/lib/runs/runs";
import type { SessionRow } from "@/lib/runs/sessions";
import { holdLiveTasks, isDelegated } from "@/lib/runs/tasks";
import { pauseStrandedSchedules } from "@/lib/schedules/schedules";
import { abandonGate } from "./close";
import { countChangedFiles, endRun } from "./end-run";

/**
 * Once this has committed, no call of the turn or its subagents can start and none of its approvals can be given. A
 * worker that holds a run ends it; a run that nobody holds is ended here. `check` throws to refuse the Stop.
 */
export async function stopRun(
  runId: string,
  { id, name }: Person,
  check?: (named: HeldRun | null) => void,
): Promise<void> {
  const unheld = await transaction(async (tx) => {
    const named = await holdRun(tx, runId);
    check?.(named);
    const turn = named?.run.parentId ? await holdRun(tx, named.run.parentId) : named;
    if (!turn || !isLive(turn.run) || turn.run.stoppedBy) return [];
    const { run, session } = turn;
    const [tasks] = await Promise.all([holdLiveTasks(turn), requestBackgroundKill(tx, session.id)]);
    if (id !== run.userId)
      audit(tx, { actor: { id, name }, action: "run.stopped", sessionId: session.id, runId: run.id });
    const free: HeldRun[] = [];
    for (const held of [...tasks, turn]) if (await markStopped(held, { id, name })) free.push(held);
    return free;
  });
  for (const { session, run } of unheld) await endStopped(session, run.id);
}

/** True if it needs no worker to end it. It is left claimable all the same, should this process die first. */
async function markStopped(held: HeldRun, by: Person): Promise<boolean> {
  const [, open] = await Promise.all([updateRun(held, { stoppedBy: by, status: "running" }), openCallsOf(held)]);
  for (const { gate } of open) if (gate?.status === "open") await abandonGate(held, gate, "cancelled");
  notify(held.tx, "stop", held.run.id);
  // A landing that a dead worker began is finished by the next one, which holds a lease for it.
  const isLanding = open.some(({ call }) => call.stage === "landing");
  if (isLanding || open.some(isDelegated)) notify(held.tx, "work");
  return !isLanding && !held.run.leaseOwner;
}

async function endStopped(session: SessionRow, runId: string): Promise<void> {
  const whileLive = (work: (held: HeldRun) => Promise<void>): Promise<void> =>
    transaction(async (tx) => {
      const held = await holdRun(tx, runId);
      if (held && isLive(held.run)) await work(held);
    });
  const isLiveTask = and(eq(runs.sessionId, session.id), eq(runs.parentId, runId), runIsLive);
  if ((await db().$count(runs, isLiveTask)) > 0) return;
  const changedFiles = await countChangedFiles(session, runId, (work) => whileLive(({ tx }) => work(tx)));
  await whileLive((held) => endRun(held, { status: "stopped", reason: "user" }, changedFiles));
}

/** Ends everything that a disabled person has going, schedules and background commands of finished runs included. */
export async function stopRunsOfUser(userId: string, by: Person): Promise<void> {
  await pauseStrandedSchedules();
  const live = await db()
    .select({ id: runs.id })
    .from(runs)
    .where(and(eq(runs.userId, userId), runIsLive));
  for (const { id } of live) await stopRun(id, by);

  const busy = await db()
    .select({ id: sessions.id })
    .from(sessions)
    .where(and(eq(sessions.userId, userId), inArray(sessions.id, await sessionsWithBackgroundCommands(db()))));
  for (const { id } of busy) await transaction((tx) => requestBackgroundKill(tx, id));
}
