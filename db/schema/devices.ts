import { index, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, json, primaryId, text } from "@/db/columns";
import type { NewDeviceBody } from "@/lib/protocol/devices";
import { logins, users } from "./accounts";

/** A browser's Web Push subscription. Its push service takes only what this installation's key has signed. */
export const devices = holdpoint.table(
  "devices",
  {
    id: primaryId(),
    userId: uuid()
      .notNull()
      .references(() => users.id, { onDelete: "cascade" }),
    /** Signing out of this login removes the device. One that merely expires leaves it, so a phone never goes quiet unasked. */
    loginId: uuid().references(() => logins.id, { onDelete: "set null" }),
    name: text().notNull(),
    endpoint: text().notNull().unique(),
    keys: json<NewDeviceBody["keys"]>().notNull(),
    /** Why the last message did not reach its push service. */
    problem: text(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.userId), index().on(table.loginId)],
);
