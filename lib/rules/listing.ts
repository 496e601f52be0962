import { and, desc, eq, isNull, ne, or, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Queryable } from "@/db/client";
import { storable } from "@/db/columns";
import { olderThan, pageOf } from "@/db/paging";
import { users } from "@/db/schema/accounts";
import { rules } from "@/db/schema/rules";
import { lockName, type Tx } from "@/db/transaction";
import { warningOf } from "@/lib/policy/never-matches";
import type { Actor } from "@/lib/protocol/common";
import type { Rule, RuleDraft, RuleList, RulesQuery } from "@/lib/protocol/rules";
import type { StoredRule } from "./compare";
import type { NewRule, RuleRow } from "./rules";

const owners = alias(users, "owners");
const authors = alias(users, "authors");

export function draftOf(row: RuleRow): RuleDraft {
  const { action, tool, pattern, exact, note, reviewers, enabled, examples } = row;
  const scope = row.scope === "team" ? "team" : "user";
  return {
    action,
    tool,
    pattern,
    exact,
    scope,
    note,
    reviewers,
    enabled,
    examples,
    expires_at: row.expiresAt?.toISOString() ?? null,
  };
}

export function columnsOf({ expires_at, ...draft }: RuleDraft): NewRule {
  return { ...draft, expiresAt: expires_at ? new Date(expires_at) : null };
}

export function storedRuleOf(row: RuleRow): StoredRule {
  return { id: row.id, ...draftOf(row) };
}

/** One person's lasting rules, or for null the team's. */
export function rulesOf(q: Queryable, ownerId: string | null) {
  return q
    .select()
    .from(rules)
    .where(ownerId ? and(eq(rules.ownerId, ownerId), isNull(rules.sessionId)) : isNull(rules.ownerId))
    .orderBy(rules.tool, rules.pattern, rules.action, rules.id);
}

/** Taken before any rule's row, so that a rule or a file that is sent twice at once is not added twice. */
export async function lockRulesOf(tx: Tx, ownerId: string | null): Promise<void> {
  await lockName(tx, `rules of ${ownerId ?? "team"}`);
}

/** A rule tied to a session is as private as the session, even from admins. */
export function visibleTo(actor: Actor): SQL | undefined {
  return actor.role === "admin" ? or(isNull(rules.sessionId), eq(rules.ownerId, actor.id)) : teamOrOwn(actor);
}

function teamOrOwn(actor: Actor): SQL | undefined {
  return or(isNull(rules.ownerId), eq(rules.ownerId, actor.id));
}

export async function findRules(q: Queryable, where: SQL | undefined, limit: number): Promise<Rule[]> {
  const rows = await q
    .select({ row: rules, owner: { id: owners.id, name: owners.name }, author: { id: authors.id, name: authors.name } })
    .from(rules)
    .leftJoin(owners, eq(owners.id, rules.ownerId))
    .leftJoin(authors, eq(authors.id, rules.authorId))
    .where(where)
    .orderBy(desc(rules.createdAt), desc(rules.id))
    .limit(limit);
  return rows.map(({ row, owner, author }) => ({
    ...storedRuleOf(row),
    scope: row.scope,
    owner,
    author,
    session_id: row.sessionId,
    warning: warningOf(draftOf(row), new Date()),
    hits: row.hits,
    last_hit_at: row.lastHitAt?.toISOString() ?? null,
    created_at: row.createdAt.toISOString(),
  }));
}

export async function pageOfRules(q: Queryable, actor: Actor, query: RulesQuery): Promise<RuleList> {
  const searched = sql`concat_ws(' ', ${rules.tool}, ${rules.pattern}, ${rules.note}, ${owners.name})`;
  const where = and(
    query.owner === "me" ? teamOrOwn(actor) : visibleTo(actor),
    query.scope ? eq(rules.scope, query.scope) : ne(rules.scope, "session"),
    query.action && eq(rules.action, query.action),
    query.q ? sql`strpos(lower(${searched}), lower(${storable(query.q.trim())})) > 0` : undefined,
    olderThan(query.cursor, rules.createdAt, rules.id),
  );
  const page = pageOf(await findRules(q, where, query.limit + 1), query.limit, (rule) => new Date(rule.created_at));
  return { rules: page.rows, next_cursor: page.next_cursor };
}
