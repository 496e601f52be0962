import { randomUUID } from "node:crypto";
import { and, desc, eq } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { olderThan, pageOf } from "@/db/paging";
import { deliveries, webhooks } from "@/db/schema/webhooks";
import { type Tx, transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { encryptSecret } from "@/lib/base/secrets";
import type { DeliveryRow } from "@/lib/deliveries/queue";
import type { Actor, PageQuery } from "@/lib/protocol/common";
import { notFound } from "@/lib/protocol/errors";
import type {
  CreatedWebhook,
  Delivery,
  DeliveryList,
  NewWebhook,
  Webhook,
  WebhookChanges,
  WebhookList,
} from "@/lib/protocol/webhooks";
import { requireAdmin } from "@/lib/services/roles";
import { newSigningSecret, send, type WebhookRow } from "@/lib/webhooks/send";

export async function listWebhooks(actor: Actor, { limit, cursor }: PageQuery): Promise<WebhookList> {
  requireAdmin(actor);
  const found = await db()
    .select()
    .from(webhooks)
    .where(olderThan(cursor, webhooks.createdAt, webhooks.id))
    .orderBy(desc(webhooks.createdAt), desc(webhooks.id))
    .limit(limit + 1);
  const { rows, next_cursor } = pageOf(found, limit, (row) => row.createdAt);
  return { webhooks: rows.map(toWire), next_cursor };
}

export async function addWebhook(actor: Actor, { url, ...fields }: NewWebhook): Promise<CreatedWebhook> {
  requireAdmin(actor);
  const secret = newSigningSecret();
  return transaction(async (tx) => {
    const values = { ...fields, ...sealAddress(url), encryptedSecret: encryptSecret(secret) };
    const webhook = onlyRow(await tx.insert(webhooks).values(values).returning());
    record(tx, actor, "webhook.created", webhook);
    return { ...toWire(webhook), secret };
  });
}

export async function changeWebhook(actor: Actor, id: string, { url, ...fields }: WebhookChanges): Promise<Webhook> {
  requireAdmin(actor);
  return transaction(async (tx) => {
    const [before] = await tx.select().from(webhooks).where(eq(webhooks.id, id)).for("no key update");
    if (!before) throw notFound("webhook");
    const values = { name: before.name, ...fields, ...(url ? sealAddress(url) : {}) };
    const webhook = onlyRow(await tx.update(webhooks).set(values).where(eq(webhooks.id, id)).returning());
    if (!webhook.enabled) {
      await tx
        .update(deliveries)
        .set({ status: "failed", outcome: "The webhook was turned off" })
        .where(and(eq(deliveries.webhookId, id), eq(deliveries.status, "pending")));
    }
    record(tx, actor, "webhook.updated", webhook);
    return toWire(webhook);
  });
}

export async function removeWebhook(actor: Actor, id: string): Promise<void> {
  requireAdmin(actor);
  await transaction(async (tx) => {
    const [removed] = await tx.delete(webhooks).where(eq(webhooks.id, id)).returning();
    if (!removed) throw notFound("webhook");
    record(tx, actor, "webhook.deleted", removed);
  });
}

/** Sent at once and not retried, because the admin is waiting to see what happens. */
export async function testWebhook(actor: Actor, id: string): Promise<Delivery> {
  requireAdmin(actor);
  const [webhook] = await db().select().from(webhooks).where(eq(webhooks.id, id));
  if (!webhook) throw notFound("webhook");
  const test = { id: randomUUID(), type: "webhook.test", facts: {}, createdAt: new Date() } as const;
  const { delivered, outcome } = await send(webhook, test.id, { ...test, user: { id: actor.id, name: actor.name } });
  const status = delivered ? "delivered" : "failed";
  const logged = await db()
    .insert(deliveries)
    .values({ ...test, webhookId: id, userId: actor.id, attempts: 1, status, outcome })
    .returning();
  return deliveryToWire({ delivery: onlyRow(logged), webhookId: id });
}

export async function listDeliveries(actor: Actor, query: PageQuery & { webhook_id?: string }): Promise<DeliveryList> {
  requireAdmin(actor);
  const ofWebhook = query.webhook_id ? eq(deliveries.webhookId, query.webhook_id) : undefined;
  const found = await db()
    .select({ id: deliveries.id, delivery: deliveries, webhookId: webhooks.id })
    .from(deliveries)
    .innerJoin(webhooks, eq(webhooks.id, deliveries.webhookId))
    .where(and(ofWebhook, olderThan(query.cursor, deliveries.createdAt, deliveries.id)))
    .orderBy(desc(deliveries.createdAt), desc(deliveries.id))
    .limit(query.limit + 1);
  const { rows, next_cursor } = pageOf(found, query.limit, (row) => row.delivery.createdAt);
  return { deliveries: rows.map(deliveryToWire), next_cursor };
}

function sealAddress(url: string): Pick<WebhookRow, "origin" | "encryptedUrl"> {
  return { origin: new URL(url).origin, encryptedUrl: encryptSecret(url) };
}

function record(tx: Tx, actor: Actor, action: string, webhook: WebhookRow): void {
  const { id, name, origin, format, events, enabled } = webhook;
  audit(tx, { actor, action, details: { webhook_id: id, name, origin, format, events, enabled } });
}

function toWire({ id, name, origin, format, events, enabled, createdAt }: WebhookRow): Webhook {
  return { id, name, origin, format, events, enabled, created_at: createdAt.toISOString() };
}

function deliveryToWire({ delivery, webhookId }: { delivery: DeliveryRow; webhookId: string }): Delivery {
  return {
    id: delivery.id,
    webhook_id: webhookId,
    type: delivery.type,
    status: delivery.status,
    attempts: delivery.attempts,
    outcome: delivery.outcome,
    next_attempt_at: delivery.status === "pending" ? delivery.nextAttemptAt.toISOString() : null,
    created_at: delivery.createdAt.toISOString(),
  };
}
