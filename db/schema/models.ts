import { boolean, integer, unique, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, primaryId, text } from "@/db/columns";
import type { ModelApi } from "@/lib/protocol/models";

export const providers = holdpoint.table("providers", {
  id: primaryId(),
  name: text().notNull().unique("providers_name"),
  baseUrl: text().notNull(),
  api: text().$type<ModelApi>().notNull(),
  encryptedKey: text(),
  createdAt: createdAt(),
});

export const models = holdpoint.table(
  "models",
  {
    /** What clients and sessions call the model. It is chosen once, so that adding a namesake redirects nobody. */
    id: text().primaryKey(),
    providerId: uuid()
      .notNull()
      .references(() => providers.id, { onDelete: "cascade" }),
    name: text().notNull(),
    position: integer().notNull(),
    contextWindow: integer().notNull(),
    seesImages: boolean().notNull(),
  },
  (table) => [unique("models_provider_name").on(table.providerId, table.name)],
);
