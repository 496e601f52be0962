import { sql } from "drizzle-orm";
import { boolean, check, index, integer, text as plainText, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, json, primaryId, text, time } from "@/db/columns";
import type { Delivery, DeliveryFacts, WebhookEvent, WebhookFormat } from "@/lib/protocol/webhooks";
import { devices } from "./devices";

export const webhooks = holdpoint.table("webhooks", {
  id: primaryId(),
  name: text().notNull(),
  origin: text().notNull(),
  encryptedUrl: text().notNull(),
  encryptedSecret: text().notNull(),
  format: text().$type<WebhookFormat>().notNull(),
  events: plainText().array().$type<WebhookEvent[]>().notNull(),
  enabled: boolean().notNull().default(true),
  createdAt: createdAt(),
});

/** The queue for webhooks and devices alike, and the log of webhooks that admins read. */
export const deliveries = holdpoint.table(
  "deliveries",
  {
    id: primaryId(),
    webhookId: uuid().references(() => webhooks.id, { onDelete: "cascade" }),
    deviceId: uuid().references(() => devices.id, { onDelete: "cascade" }),
    type: text().$type<Delivery["type"]>().notNull(),
    userId: uuid().notNull(),
    facts: json<DeliveryFacts>().notNull(),
    status: text().$type<Delivery["status"]>().notNull().default("pending"),
    attempts: integer().notNull().default(0),
    outcome: text(),
    nextAttemptAt: time().notNull().defaultNow(),
    createdAt: createdAt(),
  },
  (table) => [
    index("deliveries_due").on(table.webhookId, table.nextAttemptAt).where(sql`${table.status} = 'pending'`),
    index().on(table.deviceId),
    check("deliveries_one_receiver", sql`num_nonnulls(webhook_id, device_id) = 1`),
    index("deliveries_log").on(table.createdAt, table.id),
  ],
);
