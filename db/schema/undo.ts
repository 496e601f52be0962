import { index, integer, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, json, primaryId, text, time } from "@/db/columns";
import type { LeftOut, PathChange } from "@/lib/protocol/changes";
import { sessions } from "./sessions";

/** What one turn changed. It outlives the run, so that files can be brought back after the turn is undone. */
export const undoPoints = holdpoint.table(
  "undo_points",
  {
    runId: uuid().primaryKey(),
    sessionId: uuid()
      .notNull()
      .references(() => sessions.id, { onDelete: "cascade" }),
    changes: json<PathChange[]>().notNull(),
    count: integer().notNull(),
    newFolders: json<string[]>().notNull(),
    leftOut: json<LeftOut[]>().notNull(),
    problem: text(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.sessionId)],
);

/** What a restore changed, in the same form, so that undoing it is another restore. */
export const restores = holdpoint.table(
  "restores",
  {
    id: primaryId(),
    runId: uuid()
      .notNull()
      .references(() => undoPoints.runId, { onDelete: "cascade" }),
    changes: json<PathChange[]>().notNull(),
    createdAt: createdAt(),
    undoneAt: time(),
  },
  (table) => [index().on(table.runId)],
);
