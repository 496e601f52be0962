import { and, eq, isNull, lt, type SQL, sql } from "drizzle-orm";
import { db, type Queryable } from "@/db/client";
import { users } from "@/db/schema/accounts";
import { firings, schedules } from "@/db/schema/schedules";
import { workspaces } from "@/db/schema/workspaces";
import { type Tx, transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { queueEndingForDevices } from "@/lib/devices/events";
import { SCHEDULE_LIMITS } from "@/lib/protocol/schedules";
import { usableBy } from "@/lib/workspaces/workspaces";

export type ScheduleRow = typeof schedules.$inferSelect;
export type FiringRow = typeof firings.$inferSelect;

/** Whatever changes a schedule or its history takes this lock first, after any session's. */
export async function lockSchedule(tx: Tx, where: SQL | undefined): Promise<ScheduleRow | undefined> {
  return (await tx.select().from(schedules).where(where).for("no key update"))[0];
}

export async function updateSchedule(tx: Tx, schedule: ScheduleRow, changes: Partial<ScheduleRow>): Promise<void> {
  await tx.update(schedules).set(changes).where(eq(schedules.id, schedule.id));
  Object.assign(schedule, changes);
}

export async function pause(tx: Tx, schedule: ScheduleRow, reason: string): Promise<void> {
  await updateSchedule(tx, schedule, { enabled: false, nextAt: null, pausedReason: reason });
  audit(tx, {
    actor: null,
    action: "schedule.paused",
    details: { schedule_id: schedule.id, name: schedule.name, reason },
  });
}

/** The schedules that are on, and whose owners could not start such a session themselves. */
async function stranded(q: Queryable, where?: SQL): Promise<{ id: string; reason: string }[]> {
  const lostWorkspace = sql`(${schedules.workspaceId} is not null and not ${usableBy(schedules.userId)})`;
  const found = await q
    .select({ id: schedules.id, disabled: users.disabled })
    .from(schedules)
    .innerJoin(users, eq(users.id, schedules.userId))
    .leftJoin(workspaces, eq(workspaces.id, schedules.workspaceId))
    .where(and(where, eq(schedules.enabled, true), sql`(${users.disabled} or ${lostWorkspace})`));
  return found.map(({ id, disabled }) => ({
    id,
    reason: disabled
      ? "Its owner's account was disabled."
      : "Its workspace was removed, or is no longer open to its owner.",
  }));
}

/** The caller holds the schedule's lock. */
export async function pauseIfStranded(tx: Tx, schedule: ScheduleRow): Promise<void> {
  const [found] = await stranded(tx, eq(schedules.id, schedule.id));
  if (found) await pause(tx, schedule, found.reason);
}

/** Call it once a change to accounts or workspaces has committed. A firing checks too, in case this was never reached. */
export async function pauseStrandedSchedules(): Promise<void> {
  for (const { id } of await stranded(db())) {
    await transaction(async (tx) => {
      const schedule = await lockSchedule(tx, eq(schedules.id, id));
      if (schedule) await pauseIfStranded(tx, schedule);
    });
  }
}

export async function countFailure(tx: Tx, schedule: ScheduleRow, reason: string): Promise<void> {
  await updateSchedule(tx, schedule, { failures: schedule.failures + 1 });
  if (schedule.enabled && schedule.failures >= SCHEDULE_LIMITS.failuresRunning)
    await pause(tx, schedule, `It failed ${schedule.failures} times running. The last time: ${reason}`);
}

/** Records how a run ended, if it is the one that a firing began. */
export async function endFiring(
  tx: Tx,
  { scheduleId, runId, sessionId }: { scheduleId: string; runId: string; sessionId: string },
  { status, error }: { status: "completed" | "failed" | "stopped"; error?: string },
): Promise<void> {
  const schedule = await lockSchedule(tx, eq(schedules.id, scheduleId));
  const [firing] = await tx
    .update(firings)
    .set({ outcome: status, reason: error })
    .where(and(eq(firings.sessionId, sessionId), eq(firings.runId, runId), isNull(firings.outcome)))
    .returning();
  if (!schedule || !firing) return;
  await queueEndingForDevices(tx, schedule.userId, { session_id: sessionId, run_id: runId, status });
  if (status === "completed") await updateSchedule(tx, schedule, { failures: 0 });
  if (status === "failed") await countFailure(tx, schedule, error ?? "");
}

export async function pruneFirings(): Promise<void> {
  await db()
    .delete(firings)
    .where(lt(firings.createdAt, sql`now() - make_interval(days => ${SCHEDULE_LIMITS.historyDays})`));
}
