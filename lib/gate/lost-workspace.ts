import { and, eq, inArray, isNotNull, not, type SQL } from "drizzle-orm";
import { db } from "@/db/client";
import { runs, sessions } from "@/db/schema/sessions";
import { workspaces } from "@/db/schema/workspaces";
import { transaction } from "@/db/transaction";
import type { Person } from "@/lib/protocol/common";
import { requestBackgroundKill, sessionsWithBackgroundCommands } from "@/lib/runs/background";
import { openCallsOf } from "@/lib/runs/calls";
import { emit, type HeldRun, holdRun, isLive, runIsLive } from "@/lib/runs/runs";
import { pauseStrandedSchedules } from "@/lib/schedules/schedules";
import { usableBy, WORKSPACE_LOST } from "@/lib/workspaces/workspaces";
import { stopRun } from "./stop";

// A running command keeps the mounts that it began with, so one that would no longer get them is ended. Call these
// once the change has committed: a call that starts later sees it, and one that started sooner is found here.

/** Ends all that people have going in workspaces that they may no longer use. */
export async function endWorkInLostWorkspaces(by: Person): Promise<void> {
  await pauseStrandedSchedules();
  return endWork(not(usableBy(sessions.userId)), by, WORKSPACE_LOST, async () => true);
}

/** A run that is between calls goes on, since its next call finds the workspace read-only. */
export function endCallsInReadOnlyWorkspace(id: string, by: Person): Promise<void> {
  const why = "This session's workspace was made read-only while a call was running.";
  return endWork(eq(workspaces.id, id), by, why, async (held) =>
    (await openCallsOf(held)).some(({ call }) => call.status === "running"),
  );
}

async function endWork(
  where: SQL,
  by: Person,
  why: string,
  mustStop: (held: HeldRun) => Promise<boolean>,
): Promise<void> {
  const affected = (also: SQL) =>
    db()
      .select({ sessionId: sessions.id, runId: runs.id })
      .from(sessions)
      .innerJoin(workspaces, eq(workspaces.id, sessions.workspaceId))
      .leftJoin(runs, and(eq(runs.sessionId, sessions.id), runIsLive))
      .where(and(where, also));

  for (const { runId } of await affected(isNotNull(runs.id))) {
    if (runId && (await explainStop(runId, why, mustStop))) await stopRun(runId, by);
  }
  // Looked for last, because a call that was running a moment ago may have left one behind.
  for (const { sessionId } of await affected(inArray(sessions.id, await sessionsWithBackgroundCommands(db())))) {
    await transaction((tx) => requestBackgroundKill(tx, sessionId));
  }
}

/** False, and says nothing, if the run need not be stopped. */
function explainStop(runId: string, text: string, mustStop: (held: HeldRun) => Promise<boolean>): Promise<boolean> {
  return transaction(async (tx) => {
    const held = await holdRun(tx, runId);
    if (!held || !isLive(held.run) || held.run.stoppedBy || !(await mustStop(held))) return false;
    emit(held, "notice", { level: "warning", text });
    return true;
  });
}
