import { and, eq, gt, inArray, isNull, or, type SQL, sql } from "drizzle-orm";
import { db, onlyRow, type Queryable } from "@/db/client";
import { prebuilt } from "@/db/prebuilt";
import { rules } from "@/db/schema/rules";
import type { Tx } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import type { PolicyRule } from "@/lib/policy/types";
import type { Person } from "@/lib/protocol/common";
import { type RuleSummary, summaryOf } from "@/lib/protocol/rules";
import { identityOf } from "./compare";

export type RuleRow = typeof rules.$inferSelect;
export type NewRule = typeof rules.$inferInsert;

const INSERT_BATCH = 200;

export const policyColumns = {
  id: rules.id,
  action: rules.action,
  tool: rules.tool,
  pattern: rules.pattern,
  exact: rules.exact,
  scope: rules.scope,
  note: rules.note,
  reviewers: rules.reviewers,
};

export function isInForce(): SQL | undefined {
  return and(eq(rules.enabled, true), or(isNull(rules.expiresAt), gt(rules.expiresAt, sql`clock_timestamp()`)));
}

const readRulesInForce = prebuilt((q) => {
  const personal = and(eq(rules.ownerId, sql.placeholder("userId")), isNull(rules.sessionId));
  const ofSession = eq(rules.sessionId, sql.placeholder("sessionId"));
  return q
    .select(policyColumns)
    .from(rules)
    .where(and(isInForce(), or(isNull(rules.ownerId), personal, ofSession)))
    .orderBy(rules.createdAt, rules.id);
});

/** Read afresh for every verdict, so that a change holds at once in every process. */
export function rulesInForce(
  q: Queryable,
  { userId, sessionId }: { userId: string; sessionId: string | null },
): Promise<PolicyRule[]> {
  return readRulesInForce(q, { userId, sessionId });
}

/** Saves the rules that a decision remembers, but for those already in force for good. */
export async function rememberRules(
  tx: Tx,
  actor: Person,
  remembered: RuleSummary[],
  sessionId: string,
): Promise<void> {
  const lasting = await tx
    .select()
    .from(rules)
    .where(
      and(
        eq(rules.enabled, true),
        isNull(rules.expiresAt),
        or(isNull(rules.ownerId), eq(rules.ownerId, actor.id)),
        or(isNull(rules.sessionId), eq(rules.sessionId, sessionId)),
        inArray(
          rules.pattern,
          remembered.map((rule) => rule.pattern),
        ),
      ),
    );
  const known = new Set(lasting.map(identityOf));
  const fresh = remembered
    .filter((rule) => !known.has(identityOf(rule)))
    .map((rule) => ({ ...summaryOf(rule), sessionId: rule.scope === "session" ? sessionId : null }));
  await insertRules(tx, actor, fresh);
}

export async function insertRules(tx: Tx, actor: Person, drafts: NewRule[]): Promise<RuleRow[]> {
  const values = drafts.map((draft) => ({
    ...draft,
    authorId: actor.id,
    ownerId: draft.scope === "team" ? null : actor.id,
  }));
  const rows: RuleRow[] = [];
  for (let start = 0; start < values.length; start += INSERT_BATCH) {
    const batch = values.slice(start, start + INSERT_BATCH);
    const inserted = await tx.insert(rules).values(batch).returning();
    for (const row of inserted) auditRule(tx, actor, "rule.created", row);
    rows.push(...inserted);
  }
  return rows;
}

export async function rewriteRule(tx: Tx, actor: Person, before: RuleRow, columns: NewRule): Promise<void> {
  const row = onlyRow(await tx.update(rules).set(columns).where(eq(rules.id, before.id)).returning());
  auditRule(tx, actor, "rule.updated", row, before);
}

export function auditRule(
  tx: Tx,
  actor: Person,
  action: "rule.created" | "rule.updated" | "rule.deleted",
  row: RuleRow,
  before?: RuleRow,
): void {
  const stateOf = (rule: RuleRow): Record<string, unknown> => ({
    ...summaryOf(rule),
    reviewers: rule.reviewers,
    enabled: rule.enabled,
    expires_at: rule.expiresAt?.toISOString() ?? null,
    owner_id: rule.ownerId,
  });
  audit(tx, {
    actor,
    action,
    sessionId: row.sessionId ?? undefined,
    tool: row.tool,
    command: row.pattern,
    details: { rule_id: row.id, rule: stateOf(row), ...(before && { before: stateOf(before) }) },
  });
}

/** Call it outside any transaction: a popular rule's row would otherwise make runs queue on each other. */
export async function recordHits(ruleIds: string[]): Promise<void> {
  // One row a statement, so that two callers never hold locks in opposite orders.
  for (const id of ruleIds) {
    await db()
      .update(rules)
      .set({ hits: sql`${rules.hits} + 1`, lastHitAt: new Date() })
      .where(eq(rules.id, id));
  }
}
