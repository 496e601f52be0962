import { and, eq } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { rules } from "@/db/schema/rules";
import { type Tx, transaction } from "@/db/transaction";
import { settleWaitingCalls } from "@/lib/gate/reconcile";
import { warningOf, whyNeverMatches } from "@/lib/policy/never-matches";
import { problemOfStored } from "@/lib/policy/validate";
import type { Actor } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import type { Rule, RuleChanges, RuleDraft, RuleList, RulesQuery, SaveRuleQuery } from "@/lib/protocol/rules";
import { identityOf, isLive } from "@/lib/rules/compare";
import {
  columnsOf,
  draftOf,
  findRules,
  lockRulesOf,
  pageOfRules,
  rulesOf,
  storedRuleOf,
  visibleTo,
} from "@/lib/rules/listing";
import { auditRule, insertRules, type RuleRow, rewriteRule } from "@/lib/rules/rules";

export function listRules(actor: Actor, query: RulesQuery): Promise<RuleList> {
  return pageOfRules(db(), actor, query);
}

export async function getRule(actor: Actor, id: string): Promise<Rule> {
  const [rule] = await findRules(db(), and(eq(rules.id, id), visibleTo(actor)), 1);
  if (!rule) throw notFound("rule");
  return rule;
}

export async function createRule(actor: Actor, draft: RuleDraft, { duplicate }: SaveRuleQuery): Promise<Rule> {
  requireScope(actor, draft.scope);
  refuse(problemOfStored(draft) ?? warningOf(draft, new Date()));
  const rule = await transaction(async (tx) => {
    if (duplicate === "refuse") {
      const ownerId = draft.scope === "team" ? null : actor.id;
      await lockRulesOf(tx, ownerId);
      await refuseDuplicate(tx, ownerId, draft);
    }
    const row = onlyRow(await insertRules(tx, actor, [columnsOf(draft)]));
    return onlyRow(await findRules(tx, eq(rules.id, row.id), 1));
  });
  await settleWaitingCalls({ userId: rule.owner?.id });
  return rule;
}

/** Changing `scope` to `team` promotes a personal rule. */
export async function updateRule(
  actor: Actor,
  id: string,
  changes: RuleChanges,
  { duplicate }: SaveRuleQuery,
): Promise<Rule> {
  const { rule, wasTeamRule } = await transaction(async (tx) => {
    const before = await lockRule(tx, actor, id);
    const draft = { ...draftOf(before), ...changes };
    requireScope(actor, draft.scope);
    // Reviewers belong to asking, so they go when the rule stops being a team ask rule.
    if (changes.reviewers === undefined && (draft.action !== "ask" || draft.scope !== "team")) draft.reviewers = 0;
    // A rule that already matches nothing can still be disabled or annotated.
    const isRewritten = draft.tool !== before.tool || draft.pattern !== before.pattern || !whyNeverMatches(before);
    refuse(problemOfStored(draft) ?? (isRewritten ? whyNeverMatches(draft) : null));
    const scope = changes.scope ?? before.scope;
    const placement = {
      scope,
      ownerId: scope === "team" ? null : (before.ownerId ?? actor.id),
      sessionId: scope === "session" ? before.sessionId : null,
    };
    const saysSomethingElse = identityOf(draft) !== identityOf(draftOf(before));
    if (duplicate === "refuse" && saysSomethingElse) await refuseDuplicate(tx, placement.ownerId, draft);
    await rewriteRule(tx, actor, before, { ...columnsOf(draft), ...placement });
    return { rule: onlyRow(await findRules(tx, eq(rules.id, id), 1)), wasTeamRule: before.scope === "team" };
  });
  await settleWaitingCalls({ userId: wasTeamRule ? undefined : rule.owner?.id });
  return rule;
}

export async function deleteRule(actor: Actor, id: string): Promise<void> {
  const { ownerId } = await transaction(async (tx) => {
    const row = await lockRule(tx, actor, id);
    await tx.delete(rules).where(eq(rules.id, id));
    auditRule(tx, actor, "rule.deleted", row);
    return row;
  });
  await settleWaitingCalls({ userId: ownerId ?? undefined });
}

export function requireScope(actor: Actor, scope: RuleRow["scope"]): void {
  if (scope === "team" && actor.role !== "admin")
    throw new AppError("forbidden", "Only an admin can change team rules.");
}

async function lockRule(tx: Tx, actor: Actor, id: string): Promise<RuleRow> {
  const [row] = await tx
    .select()
    .from(rules)
    .where(and(eq(rules.id, id), visibleTo(actor)))
    .for("update");
  if (!row) throw notFound("rule");
  requireScope(actor, row.scope);
  return row;
}

async function refuseDuplicate(tx: Tx, ownerId: string | null, draft: RuleDraft): Promise<void> {
  const [identity, now] = [identityOf(draft), new Date()];
  const stored = (await rulesOf(tx, ownerId)).map(storedRuleOf);
  const twin = stored.find((rule) => identityOf(rule) === identity && isLive(rule, now));
  if (!twin) return;
  const message = `This is ${ownerId ? "a personal" : "a team"} rule already. To change its note or its expiry, edit that one.`;
  throw new AppError("conflict", message, { rule_id: twin.id });
}

function refuse(problem: string | null): void {
  if (problem) throw new AppError("validation", problem);
}
