import * as z from "zod";
import { filledText, idSchema, nextCursorSchema, timeSchema } from "./common";

export const webhookEventSchema = z.enum(["approval.waiting", "run.ended", "rule.denied"]);
export type WebhookEvent = z.infer<typeof webhookEventSchema>;

export const webhookFormatSchema = z.enum(["json", "slack", "teams"]);
export type WebhookFormat = z.infer<typeof webhookFormatSchema>;

const fields = {
  name: filledText.max(100),
  url: z
    .url({ protocol: /^https?$/, error: "must start with http:// or https://" })
    .max(2048)
    .refine((url) => !/^https?:\/\/[^/?#]*@/i.test(url), { error: "must not hold a user name or password" }),
  format: webhookFormatSchema,
  events: z.array(webhookEventSchema).min(1, { error: "choose at least one" }).max(10),
};

export const newWebhookBody = z.object({
  ...fields,
  format: fields.format.default("json"),
  events: fields.events.default(webhookEventSchema.options),
});
export type NewWebhook = z.infer<typeof newWebhookBody>;

export const webhookChangesBody = z.strictObject({ ...fields, enabled: z.boolean() }).partial();
export type WebhookChanges = z.infer<typeof webhookChangesBody>;

export const webhookSchema = z.object({
  id: idSchema,
  name: z.string(),
  origin: z.string().describe("The rest of the address is often a credential, and is never shown again."),
  format: webhookFormatSchema,
  events: z.array(webhookEventSchema),
  enabled: z.boolean(),
  created_at: timeSchema,
});
export type Webhook = z.infer<typeof webhookSchema>;

export const createdWebhookSchema = webhookSchema.extend({ secret: z.string().describe("Shown once.") });
export type CreatedWebhook = z.infer<typeof createdWebhookSchema>;

export const webhookListSchema = z.object({ webhooks: z.array(webhookSchema), next_cursor: nextCursorSchema });
export type WebhookList = z.infer<typeof webhookListSchema>;

export const deliverySchema = z.object({
  id: idSchema,
  webhook_id: idSchema,
  type: z.enum([...webhookEventSchema.options, "webhook.test"]),
  status: z.enum(["pending", "delivered", "failed"]),
  attempts: z.number(),
  outcome: z.string().nullable().describe("What the last attempt met."),
  next_attempt_at: timeSchema.nullable(),
  created_at: timeSchema,
});
export type Delivery = z.infer<typeof deliverySchema>;

export const deliveryListSchema = z.object({ deliveries: z.array(deliverySchema), next_cursor: nextCursorSchema });
export type DeliveryList = z.infer<typeof deliveryListSchema>;

/** All that a delivery may say. Nothing here is typed in a chat or written by a model. */
export interface DeliveryFacts {
  session_id?: string;
  run_id?: string;
  approval_id?: string;
  /** For a device: the approvals and questions that opened together, in order. */
  gate_ids?: string[];
  schedule_id?: string;
  reviewers?: number;
  tool?: string;
  /** Of a held change set. Only counts, since a file's name can be as private as a command. */
  changes?: { files: number; at_issue: number };
  status?: string;
  rule?: { scope: string; pattern: string | null };
}
