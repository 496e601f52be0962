import { sql } from "drizzle-orm";
import { boolean, index, integer, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, money, primaryId, text, time } from "@/db/columns";
import type { Mode } from "@/lib/protocol/common";
import type { Firing } from "@/lib/protocol/schedules";
import { users } from "./accounts";
import { sessions } from "./sessions";
import { workspaces } from "./workspaces";

export const schedules = holdpoint.table(
  "schedules",
  {
    id: primaryId(),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    name: text().notNull(),
    input: text().notNull(),
    cron: text(),
    timezone: text().notNull(),
    workspaceId: uuid().references(() => workspaces.id),
    mode: text().$type<Mode>().notNull(),
    model: text(),
    /** For each firing's session. */
    budget: money(),
    enabled: boolean().notNull(),
    pausedReason: text(),
    /** Null while it is off, or has no expression. */
    nextAt: time(),
    /** Since the last firing that completed. */
    failures: integer().notNull().default(0),
    lastSessionId: uuid(),
    triggerHash: text().unique(),
    createdAt: createdAt(),
  },
  (table) => [
    index().on(table.userId, table.createdAt, table.id),
    index("schedules_due").on(table.nextAt).where(sql`next_at is not null`),
  ],
);

/** A schedule's history. */
export const firings = holdpoint.table(
  "firings",
  {
    id: primaryId(),
    scheduleId: uuid()
      .notNull()
      .references(() => schedules.id, { onDelete: "cascade" }),
    cause: text().$type<Firing["cause"]>().notNull(),
    /** Null while its run is live. */
    outcome: text().$type<Firing["status"]>(),
    reason: text(),
    sessionId: uuid().references(() => sessions.id, { onDelete: "set null" }),
    runId: uuid(),
    dueAt: time(),
    idempotencyKey: text(),
    /** Of what a trigger posted, to tell a repeat from another message under the same key. */
    bodyHash: text(),
    createdAt: createdAt(),
  },
  (table) => [
    index().on(table.scheduleId, table.createdAt, table.id),
    index().on(table.sessionId),
    uniqueIndex("firings_idempotency").on(table.scheduleId, table.idempotencyKey),
  ],
);
