import { bigint, boolean, index, uuid } from "drizzle-orm/pg-core";
import { holdpoint, json, text, time } from "@/db/columns";
import type { CallArguments } from "@/lib/protocol/common";

/** Has no foreign keys, so that entries outlive what they describe. A trigger refuses every update and delete. */
export const auditEntries = holdpoint.table(
  "audit_entries",
  {
    seq: bigint({ mode: "number" }).primaryKey(),
    id: uuid().notNull(),
    at: time().notNull(),
    actorId: uuid(),
    actorName: text(),
    action: text().notNull(),
    sessionId: uuid(),
    runId: uuid(),
    tool: text(),
    command: text(),
    arguments: json<CallArguments>(),
    verdict: text(),
    details: json<Record<string, unknown>>(),
    hash: text().notNull(),
  },
  (table) => [index().on(table.actorId, table.seq), index().on(table.sessionId, table.seq)],
);

/** One row, naming the last entry. Writers queue on it, and it shows when the log's tail has been cut off. */
export const auditHead = holdpoint.table("audit_head", {
  id: boolean().primaryKey().default(true),
  seq: bigint({ mode: "number" }).notNull(),
  hash: text().notNull(),
});
