import { createHmac, randomBytes } from "node:crypto";
import { eq } from "drizzle-orm";
import { db } from "@/db/client";
import { users } from "@/db/schema/accounts";
import { webhooks } from "@/db/schema/webhooks";
import { decryptSecret } from "@/lib/base/secrets";
import { type Attempt, attemptNext, tryRequest } from "@/lib/deliveries/queue";
import { type Message, renderMessage } from "./message";

const SECRET_PREFIX = "whsec_";

export type WebhookRow = typeof webhooks.$inferSelect;

export function newSigningSecret(): string {
  return SECRET_PREFIX + randomBytes(32).toString("base64");
}

/** Makes one attempt at the webhook's oldest due delivery. False when there is none. */
export async function deliverToWebhook(id: string, stop: AbortSignal): Promise<boolean> {
  const [webhook] = await db().select().from(webhooks).where(eq(webhooks.id, id));
  if (!webhook?.enabled) return false;
  return attemptNext({ kind: "webhook", id }, stop, async (delivery) => {
    const [owner] = await db().select({ name: users.name }).from(users).where(eq(users.id, delivery.userId));
    const user = { id: delivery.userId, name: owner?.name ?? "Someone" };
    return send(webhook, delivery.id, { ...delivery, user }, stop);
  });
}

/** One attempt. `id` is the same in each attempt at a delivery, so that a receiver can drop repeats. */
export function send(webhook: WebhookRow, id: string, message: Message, stop?: AbortSignal): Promise<Attempt> {
  return tryRequest(async (signal) => {
    const body = renderMessage(webhook.format, message);
    const response = await fetch(decryptSecret(webhook.encryptedUrl), {
      method: "POST",
      headers: { "content-type": "application/json", "user-agent": "Holdpoint", ...sign(webhook, id, body) },
      body,
      // The admin chose this address, and not wherever it points next.
      redirect: "manual",
      signal,
    });
    await response.body?.cancel();
    return { delivered: response.ok, outcome: `HTTP ${response.status}` };
  }, stop);
}

/** The Standard Webhooks scheme. */
function sign(webhook: WebhookRow, id: string, body: string): Record<string, string> {
  const key = Buffer.from(decryptSecret(webhook.encryptedSecret).slice(SECRET_PREFIX.length), "base64");
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}
