import { boolean, index, integer, unique, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, json, money, primaryId, text, tokenCounts } from "@/db/columns";
import type { ModelApi, Price } from "@/lib/protocol/models";
import { users } from "./accounts";

export const providers = holdpoint.table("providers", {
  id: primaryId(),
  name: text().notNull().unique("providers_name"),
  baseUrl: text().notNull(),
  api: text().$type<ModelApi>().notNull(),
  encryptedKey: text(),
  stallSeconds: integer(),
  createdAt: createdAt(),
});

export const models = holdpoint.table(
  "models",
  {
    /** What clients and sessions call the model. It is chosen once, so that a later model of the same name changes no session. */
    id: text().primaryKey(),
    providerId: uuid()
      .notNull()
      .references(() => providers.id, { onDelete: "cascade" }),
    name: text().notNull(),
    position: integer().notNull(),
    contextWindow: integer().notNull(),
    maxOutputTokens: integer(),
    seesImages: boolean().notNull(),
    price: json<Price>(),
  },
  (table) => [unique("models_provider_name").on(table.providerId, table.name)],
);

/** A row for each model request. It names no session, so that deleting a conversation leaves the totals as they were. */
export const tokenUsage = holdpoint.table(
  "token_usage",
  {
    id: primaryId(),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    model: text().notNull(),
    ...tokenCounts(),
    /** At the price of that moment. Null if the model had none. */
    cost: money(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.createdAt), index().on(table.userId, table.createdAt)],
);
