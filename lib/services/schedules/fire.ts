import { and, asc, eq, lte, sql } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { wasCutShort } from "@/db/failures";
import { firings, schedules } from "@/db/schema/schedules";
import { sessions } from "@/db/schema/sessions";
import { type Tx, transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { queueEndingForDevices } from "@/lib/devices/events";
import { beginRun } from "@/lib/runs/begin";
import { liveRunOf } from "@/lib/runs/runs";
import {
  countFailure,
  type FiringRow,
  lockSchedule,
  pauseIfStranded,
  type ScheduleRow,
  updateSchedule,
} from "@/lib/schedules/schedules";
import { localTime, nextTime } from "@/lib/schedules/timing";
import { describeFailure } from "@/lib/services/failures";
import { checkMode } from "@/lib/services/sessions/modes";
import { claimUploads } from "@/lib/storage/uploads";
import { workspaceOf } from "@/lib/workspaces/workspaces";

/** What brought a firing about. */
export type Occasion = Pick<typeof firings.$inferInsert, "cause" | "dueAt" | "idempotencyKey" | "bodyHash">;

const STARTED_BY = {
  schedule: "on its timetable",
  manual: "when told to run now",
  trigger: "at an outside system's call",
};

async function record(tx: Tx, { id }: ScheduleRow, values: Omit<typeof firings.$inferInsert, "scheduleId">) {
  // Not the transaction's start, which may lie before that of the firing that it waited for.
  const createdAt = sql`clock_timestamp()`;
  return onlyRow(
    await tx
      .insert(firings)
      .values({ ...values, scheduleId: id, createdAt })
      .returning(),
  );
}

/** Why a schedule cannot fire now; null if it can. The caller holds its lock, as for all that follows. */
export async function reasonToSkip(tx: Tx, { lastSessionId }: ScheduleRow): Promise<string | null> {
  const live = lastSessionId && (await liveRunOf(tx, lastSessionId));
  if (!live) return null;
  return `The last run had not ended${live.status === "waiting" ? ": it was waiting" : ""}.`;
}

export function recordSkip(tx: Tx, schedule: ScheduleRow, occasion: Occasion, reason: string): Promise<FiringRow> {
  return record(tx, schedule, { ...occasion, outcome: "skipped", reason });
}

/** For a firing whose own transaction was rolled back. */
export async function recordFailure(tx: Tx, schedule: ScheduleRow, occasion: Occasion, error: unknown): Promise<void> {
  const reason = describeFailure(error).message;
  await record(tx, schedule, { ...occasion, outcome: "failed", reason });
  await countFailure(tx, schedule, reason);
  await queueEndingForDevices(tx, schedule.userId, { schedule_id: schedule.id, status: "failed" });
}

/** Starts a session of the schedule's owner, just as they could have. */
export async function fire(
  tx: Tx,
  schedule: ScheduleRow,
  occasion: Occasion,
  uploadIds: string[] = [],
): Promise<FiringRow> {
  const { id: scheduleId, userId, name, input, timezone, workspaceId, mode, model } = schedule;
  await checkMode(tx, mode);
  const instructions =
    `The schedule ${JSON.stringify(name)} started this session ${STARTED_BY[occasion.cause]}, on ` +
    `${localTime(new Date(), timezone)} (${timezone}). Its owner may be away for hours. Approvals and questions wait ` +
    "for them, so do first all that needs neither, and end with a summary that makes sense by itself.";
  const day = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" } as const;
  const title = `${name}, ${new Date().toLocaleString("en-GB", { timeZone: timezone, ...day })}`;
  const session = onlyRow(
    await tx.insert(sessions).values({ userId, scheduleId, title, instructions, workspaceId, mode, model }).returning(),
  );
  const attachments = await claimUploads(tx, { userId, workspace: await workspaceOf(tx, session) }, uploadIds);
  const { id: runId } = await beginRun(tx, session, { input, attachments, interactive: true });
  await updateSchedule(tx, schedule, { lastSessionId: session.id });
  const details = { schedule_id: scheduleId, name, cause: occasion.cause };
  audit(tx, { actor: null, action: "schedule.fired", sessionId: session.id, runId, details });
  return record(tx, schedule, { ...occasion, sessionId: session.id, runId });
}

const isDue = lte(schedules.nextAt, sql`now()`);

/**
 * Moves a due schedule on to its next time, in the transaction that acts on this one, so that however many workers look,
 * one acts. The next time is reckoned from now, so all that were missed come to one.
 */
function takeDueTime(id: string, act: (tx: Tx, schedule: ScheduleRow, occasion: Occasion) => Promise<unknown>) {
  return transaction(async (tx) => {
    const schedule = await lockSchedule(tx, and(eq(schedules.id, id), isDue));
    if (schedule) await pauseIfStranded(tx, schedule);
    if (!schedule?.nextAt || !schedule.cron) return;
    const { cron, timezone, nextAt: dueAt } = schedule;
    const after = new Date(Math.max(Date.now(), dueAt.getTime()));
    await updateSchedule(tx, schedule, { nextAt: nextTime({ cron, timezone }, after) });
    await act(tx, schedule, { cause: "schedule", dueAt });
  });
}

export async function fireDueSchedules(): Promise<void> {
  for (const { id } of await db()
    .select({ id: schedules.id })
    .from(schedules)
    .where(isDue)
    .orderBy(asc(schedules.nextAt))) {
    try {
      await takeDueTime(id, async (tx, schedule, occasion) => {
        const reason = await reasonToSkip(tx, schedule);
        await (reason ? recordSkip(tx, schedule, occasion, reason) : fire(tx, schedule, occasion));
      });
    } catch (error) {
      if (wasCutShort(error)) throw error;
      await takeDueTime(id, (tx, schedule, occasion) => recordFailure(tx, schedule, occasion, error));
    }
  }
}
