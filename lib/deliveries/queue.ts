import { and, eq, lt, ne, type SQL, sql } from "drizzle-orm";
import { db } from "@/db/client";
import { deliveries } from "@/db/schema/webhooks";
import { codeOf, messageOf } from "@/lib/base/plain-error";

const SEND_TIMEOUT_SECONDS = 10;
/** The wait after each failed attempt. */
const RETRY_SECONDS = [5, 30, 120, 600, 3600, 6 * 3600];
/** A claim only pushes the next attempt back, so a delivery whose worker died comes due again by itself. */
const CLAIM_SECONDS = SEND_TIMEOUT_SECONDS * 3;
const LOG_DAYS = 30;

export type DeliveryRow = typeof deliveries.$inferSelect;

export interface Receiver {
  kind: "webhook" | "device";
  id: string;
}

export interface Attempt {
  delivered: boolean;
  outcome: string;
  /** Trying again would be no use. */
  final?: boolean;
}

const fromNow = (seconds: number): SQL => sql`now() + make_interval(secs => ${seconds})`;
// Stored times are rounded to the millisecond, which can put a new row just ahead of now().
const isDue = sql`${deliveries.status} = 'pending' and ${deliveries.nextAttemptAt} <= now() + interval '1 millisecond'`;

export function receiversWithDueDeliveries(): Promise<Receiver[]> {
  return db()
    .selectDistinct({
      kind: sql<Receiver["kind"]>`case when ${deliveries.deviceId} is null then 'webhook' else 'device' end`,
      id: sql<string>`coalesce(${deliveries.deviceId}, ${deliveries.webhookId})`,
    })
    .from(deliveries)
    .where(isDue);
}

/** Makes one attempt at the receiver's oldest due delivery. False when there is none. */
export async function attemptNext(
  receiver: Receiver,
  stop: AbortSignal,
  send: (delivery: DeliveryRow) => Promise<Attempt>,
): Promise<boolean> {
  const delivery = await claim(receiver);
  if (!delivery) return false;
  const { delivered, outcome, final } = await send(delivery);

  const wait = final ? undefined : RETRY_SECONDS[delivery.attempts - 1];
  const undelivered = wait === undefined ? "failed" : "pending";
  const change =
    stop.aborted && !delivered
      ? { attempts: delivery.attempts - 1, nextAttemptAt: fromNow(0) }
      : ({ status: delivered ? "delivered" : undelivered, outcome, nextAttemptAt: fromNow(wait ?? 0) } as const);
  await db()
    .update(deliveries)
    .set(change)
    .where(and(eq(deliveries.id, delivery.id), eq(deliveries.attempts, delivery.attempts)));
  return true;
}

async function claim({ kind, id }: Receiver): Promise<DeliveryRow | undefined> {
  const oldest = db()
    .select({ id: deliveries.id })
    .from(deliveries)
    .where(and(eq(kind === "webhook" ? deliveries.webhookId : deliveries.deviceId, id), isDue))
    .orderBy(deliveries.nextAttemptAt)
    .limit(1)
    .for("update", { skipLocked: true });
  const [delivery] = await db()
    .update(deliveries)
    .set({ attempts: sql`${deliveries.attempts} + 1`, nextAttemptAt: fromNow(CLAIM_SECONDS) })
    .where(eq(deliveries.id, oldest))
    .returning();
  return delivery;
}

/** Gives a request its time limit, and turns whatever it throws into a failed attempt. */
export async function tryRequest<T extends Attempt>(
  request: (signal: AbortSignal) => Promise<T>,
  stop?: AbortSignal,
): Promise<T | Attempt> {
  const timeout = AbortSignal.timeout(SEND_TIMEOUT_SECONDS * 1000);
  try {
    return await request(stop ? AbortSignal.any([timeout, stop]) : timeout);
  } catch (error) {
    if (timeout.aborted) return { delivered: false, outcome: `No answer in ${SEND_TIMEOUT_SECONDS} s` };
    const code = codeOf(error);
    return { delivered: false, outcome: code ? `Could not connect (${code})` : messageOf(error) };
  }
}

export async function pruneDeliveryLog(): Promise<void> {
  await db()
    .delete(deliveries)
    .where(and(ne(deliveries.status, "pending"), lt(deliveries.createdAt, fromNow(-LOG_DAYS * 86_400))));
}
