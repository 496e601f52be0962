import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, smallint, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, json, primaryId, text, time } from "@/db/columns";
import type { Reviewers, RuleAction, RuleExamples, RuleSummary } from "@/lib/protocol/rules";
import { users } from "./accounts";
import { sessions } from "./sessions";

export const rules = holdpoint.table(
  "rules",
  {
    id: primaryId(),
    scope: text().$type<RuleSummary["scope"]>().notNull(),
    ownerId: uuid().references(() => users.id, { onDelete: "cascade" }),
    sessionId: uuid().references(() => sessions.id, { onDelete: "cascade" }),
    action: text().$type<RuleAction>().notNull(),
    tool: text().notNull(),
    pattern: text().notNull(),
    exact: boolean().notNull().default(false),
    note: text(),
    reviewers: smallint().$type<Reviewers>().notNull().default(0),
    examples: json<RuleExamples>(),
    enabled: boolean().notNull().default(true),
    expiresAt: time(),
    authorId: uuid().references(() => users.id, { onDelete: "set null" }),
    hits: bigint({ mode: "number" }).notNull().default(0),
    lastHitAt: time(),
    createdAt: createdAt(),
  },
  (table) => [
    index("rules_owner").on(table.ownerId, table.sessionId),
    index("rules_session").on(table.sessionId),
    check("rules_owner_fits_scope", sql`(${table.scope} = 'team') = (${table.ownerId} is null)`),
    check("rules_session_fits_scope", sql`(${table.scope} = 'session') = (${table.sessionId} is not null)`),
  ],
);
