import { randomUUID } from "node:crypto";
import { and, eq, gt, sql } from "drizzle-orm";
import { db } from "@/db/client";
import { wasCutShort } from "@/db/failures";
import { firings, schedules } from "@/db/schema/schedules";
import { type Tx, transaction } from "@/db/transaction";
import { config } from "@/lib/base/config";
import { sha256 } from "@/lib/base/digest";
import type { Actor } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import { type Firing, SCHEDULE_LIMITS, type Trigger } from "@/lib/protocol/schedules";
import {
  type FiringRow,
  lockSchedule,
  pauseIfStranded,
  type ScheduleRow,
  updateSchedule,
} from "@/lib/schedules/schedules";
import { checkKey } from "@/lib/services/sessions/runs";
import { storeTriggerBody } from "@/lib/storage/uploads";
import { fire, reasonToSkip, recordFailure, recordSkip } from "./fire";
import { readFiring } from "./history";
import { lockOwnSchedule, recordChange } from "./schedules";

/** The one before it stops working. Only a hash is stored. */
export function rotateTrigger(actor: Actor, id: string): Promise<Trigger> {
  const secret = randomUUID();
  return transaction(async (tx) => {
    const schedule = await lockOwnSchedule(tx, actor, id);
    await updateSchedule(tx, schedule, { triggerHash: sha256(secret) });
    recordChange(tx, actor, "schedule.trigger_issued", schedule);
    return { url: `${config().HOLDPOINT_URL}/v1/triggers/${secret}` };
  });
}

export function removeTrigger(actor: Actor, id: string): Promise<void> {
  return transaction(async (tx) => {
    const schedule = await lockOwnSchedule(tx, actor, id);
    await updateSchedule(tx, schedule, { triggerHash: null });
    recordChange(tx, actor, "schedule.trigger_removed", schedule);
  });
}

interface Posting {
  contentType: string | null;
  key: string | undefined;
  /** Called only once the address has proved right. */
  read(): Promise<Buffer>;
}

export async function pullTrigger(secret: string, { contentType, key, read }: Posting): Promise<Firing> {
  const hasAddress = eq(schedules.triggerHash, sha256(secret));
  if (!(await db().$count(schedules, hasAddress))) throw notFound("trigger address");
  checkKey(key);
  const body = await read();
  const occasion = { cause: "trigger" as const, bodyHash: sha256(body) };

  // A refusal is returned and not thrown, so that what it put in the history is committed.
  const outcome = await transaction(async (tx): Promise<FiringRow | AppError> => {
    const schedule = await lockSchedule(tx, hasAddress);
    if (!schedule) return notFound("trigger address");
    const earlier = key && (await firingWithKey(tx, schedule, key));
    if (earlier) {
      const isRepeat = earlier.bodyHash === occasion.bodyHash;
      return isRepeat ? earlier : new AppError("conflict", "That Idempotency-Key was used with another body.");
    }
    await pauseIfStranded(tx, schedule);
    if (!schedule.enabled) return new AppError("conflict", "This schedule is turned off.");
    if (await isTriggeredTooOften(tx, schedule))
      return new AppError("rate_limited", `A trigger takes ${SCHEDULE_LIMITS.triggersAMinute} requests a minute.`);
    const reason = await reasonToSkip(tx, schedule);
    if (reason) {
      // With no key, so that the sender can try again under the same one.
      await recordSkip(tx, schedule, occasion, reason);
      return new AppError("conflict", "This schedule's last run has not ended. Send it again later.");
    }
    const uploadIds = body.length > 0 ? [await storeTriggerBody(tx, schedule.userId, body, contentType)] : [];
    return fire(tx, schedule, { ...occasion, idempotencyKey: key || null }, uploadIds);
  }).catch(async (error: unknown) => {
    if (wasCutShort(error)) throw error;
    await transaction(async (tx) => {
      const schedule = await lockSchedule(tx, hasAddress);
      if (schedule) await recordFailure(tx, schedule, occasion, error);
    });
    return new AppError("conflict", "The run could not be started. The schedule's history says why.");
  });
  if (outcome instanceof AppError) throw outcome;
  return readFiring(outcome.id);
}

async function firingWithKey(tx: Tx, { id }: ScheduleRow, key: string): Promise<FiringRow | undefined> {
  const [firing] = await tx
    .select()
    .from(firings)
    .where(and(eq(firings.scheduleId, id), eq(firings.idempotencyKey, key)));
  return firing;
}

async function isTriggeredTooOften(tx: Tx, { id }: ScheduleRow): Promise<boolean> {
  const isRecent = gt(firings.createdAt, sql`now() - interval '1 minute'`);
  const recent = await tx.$count(firings, and(eq(firings.scheduleId, id), eq(firings.cause, "trigger"), isRecent));
  return recent >= SCHEDULE_LIMITS.triggersAMinute;
}
