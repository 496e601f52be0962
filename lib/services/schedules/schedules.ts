import { and, desc, eq, type SQL } from "drizzle-orm";
import { db, onlyRow, type Queryable } from "@/db/client";
import { olderThan, pageOf } from "@/db/paging";
import { firings, schedules } from "@/db/schema/schedules";
import { type Tx, transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import type { Actor, PageQuery } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import {
  type Firing,
  type FiringList,
  type NewSchedule,
  SCHEDULE_LIMITS,
  type Schedule,
  type ScheduleChanges,
  type ScheduleList,
  type Times,
  type Timing,
} from "@/lib/protocol/schedules";
import { resolveModel } from "@/lib/providers/models";
import { lockSchedule, type ScheduleRow, updateSchedule } from "@/lib/schedules/schedules";
import { checkTiming, nextTime, timesOf } from "@/lib/schedules/timing";
import { checkMode } from "@/lib/services/sessions/modes";
import { checkWorkspaceAccess } from "@/lib/workspaces/workspaces";
import { fire, reasonToSkip } from "./fire";
import { readFiring, readFirings } from "./history";

// A schedule is its owner's work, like a session: nobody else sees it, admins included.

const ownedBy = (actor: Actor, id: string): SQL | undefined =>
  and(eq(schedules.id, id), eq(schedules.userId, actor.id));

export async function lockOwnSchedule(tx: Tx, actor: Actor, id: string): Promise<ScheduleRow> {
  const schedule = await lockSchedule(tx, ownedBy(actor, id));
  if (!schedule) throw notFound("schedule");
  return schedule;
}

export function recordChange(tx: Tx, actor: Actor, action: string, schedule: ScheduleRow): void {
  const { id, name, cron, timezone, workspaceId, mode, budget, enabled } = schedule;
  audit(tx, {
    actor,
    action,
    details: { schedule_id: id, name, cron, timezone, workspace_id: workspaceId, mode, budget, enabled },
  });
}

function fieldsOf({
  name,
  input,
  cron,
  timezone,
  workspaceId,
  mode,
  model,
  budget,
  enabled,
}: ScheduleRow): NewSchedule {
  return { name, input, cron, timezone, workspace_id: workspaceId, mode, model, budget, enabled };
}

async function toSchedule(row: ScheduleRow): Promise<Schedule> {
  const { id, cron, timezone, enabled } = row;
  const times = cron ? timesOf({ cron, timezone }) : null;
  const [lastFiring] = await readFirings(eq(firings.scheduleId, id), 1);
  return {
    id,
    ...fieldsOf(row),
    description: times?.description ?? null,
    next_times: (enabled && times?.next_times) || [],
    paused_reason: row.pausedReason,
    has_trigger: row.triggerHash !== null,
    last_firing: lastFiring ?? null,
    created_at: row.createdAt.toISOString(),
  };
}

/** Refuses now what would fail at night. */
async function checkRunnable(
  q: Queryable,
  actor: Actor,
  { workspace_id, mode, model }: ScheduleChanges,
): Promise<void> {
  await checkMode(q, mode);
  if (workspace_id) await checkWorkspaceAccess(q, actor, workspace_id);
  if (model) await resolveModel(q, model);
}

function columnsOf({ workspace_id, ...fields }: NewSchedule) {
  const { cron, timezone, enabled } = fields;
  checkTiming(fields);
  const nextAt = enabled && cron ? nextTime({ cron, timezone }, new Date()) : null;
  return { ...fields, workspaceId: workspace_id?.toLowerCase() || null, nextAt };
}

export async function createSchedule(actor: Actor, wanted: NewSchedule): Promise<Schedule> {
  const columns = columnsOf(wanted);
  const created = await transaction(async (tx) => {
    await checkRunnable(tx, actor, wanted);
    if ((await tx.$count(schedules, eq(schedules.userId, actor.id))) >= SCHEDULE_LIMITS.perPerson)
      throw new AppError(
        "conflict",
        `You have ${SCHEDULE_LIMITS.perPerson} schedules, which is the most. Remove one first.`,
      );
    const schedule = onlyRow(
      await tx
        .insert(schedules)
        .values({ ...columns, userId: actor.id })
        .returning(),
    );
    recordChange(tx, actor, "schedule.created", schedule);
    return schedule;
  });
  return toSchedule(created);
}

export async function listSchedules(actor: Actor, { limit, cursor }: PageQuery): Promise<ScheduleList> {
  const found = await db()
    .select()
    .from(schedules)
    .where(and(eq(schedules.userId, actor.id), olderThan(cursor, schedules.createdAt, schedules.id)))
    .orderBy(desc(schedules.createdAt), desc(schedules.id))
    .limit(limit + 1);
  const { rows, next_cursor } = pageOf(found, limit, (row) => row.createdAt);
  return { schedules: await Promise.all(rows.map(toSchedule)), next_cursor };
}

async function ownSchedule(actor: Actor, id: string): Promise<ScheduleRow> {
  const [schedule] = await db().select().from(schedules).where(ownedBy(actor, id));
  if (!schedule) throw notFound("schedule");
  return schedule;
}

export async function getSchedule(actor: Actor, id: string): Promise<Schedule> {
  return toSchedule(await ownSchedule(actor, id));
}

export async function changeSchedule(actor: Actor, id: string, changes: ScheduleChanges): Promise<Schedule> {
  const changed = await transaction(async (tx) => {
    const schedule = await lockOwnSchedule(tx, actor, id);
    const wanted = { ...fieldsOf(schedule), ...changes };
    const turnsOn = wanted.enabled && !schedule.enabled;
    const columns = columnsOf(wanted);
    await checkRunnable(tx, actor, turnsOn ? wanted : changes);
    const keepsTime =
      wanted.enabled && !turnsOn && wanted.cron === schedule.cron && wanted.timezone === schedule.timezone;
    await updateSchedule(tx, schedule, {
      ...columns,
      // A time that has just fallen due is not lost to an edit of something else.
      ...(keepsTime && { nextAt: schedule.nextAt }),
      ...(turnsOn && { pausedReason: null, failures: 0 }),
    });
    recordChange(tx, actor, "schedule.updated", schedule);
    return schedule;
  });
  return toSchedule(changed);
}

/** Its sessions stay, and one that is live goes on. */
export async function removeSchedule(actor: Actor, id: string): Promise<void> {
  await transaction(async (tx) => {
    const schedule = await lockOwnSchedule(tx, actor, id);
    await tx.delete(schedules).where(eq(schedules.id, id));
    recordChange(tx, actor, "schedule.deleted", schedule);
  });
}

/** It works while the schedule is off too, so that one can be tried before it is trusted. */
export async function runScheduleNow(actor: Actor, id: string): Promise<Firing> {
  const firing = await transaction(async (tx) => {
    const schedule = await lockOwnSchedule(tx, actor, id);
    if (schedule.workspaceId) await checkWorkspaceAccess(tx, actor, schedule.workspaceId);
    if (await reasonToSkip(tx, schedule)) {
      const details = { session_id: schedule.lastSessionId };
      throw new AppError("conflict", "Its last run has not ended. Answer or stop that one first.", details);
    }
    return fire(tx, schedule, { cause: "manual" });
  });
  return readFiring(firing.id);
}

export async function listFirings(actor: Actor, id: string, { limit, cursor }: PageQuery): Promise<FiringList> {
  await ownSchedule(actor, id);
  const where = and(eq(firings.scheduleId, id), olderThan(cursor, firings.createdAt, firings.id));
  const { rows, next_cursor } = pageOf(await readFirings(where, limit + 1), limit, (row) => new Date(row.created_at));
  return { firings: rows, next_cursor };
}

export function previewTimes(timing: Timing): Times {
  checkTiming(timing);
  return timesOf(timing);
}
