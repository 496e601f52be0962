import { and, type Column, eq, gte, inArray, type SQL, sql } from "drizzle-orm";
import { db } from "@/db/client";
import { users } from "@/db/schema/accounts";
import { tokenUsage } from "@/db/schema/models";
import { gates, pastApprovals } from "@/db/schema/sessions";
import type { Tx } from "@/db/transaction";
import { decisionSchema, isDenial } from "@/lib/protocol/approvals";
import type { Actor, Usage } from "@/lib/protocol/common";
import { NO_SPENDING } from "@/lib/protocol/cost";
import {
  type ApprovalCounts,
  type Figures,
  NO_USAGE,
  type Spent,
  type UsageQuery,
  type UsageReport,
  usageOf,
} from "@/lib/protocol/usage";
import { tokenSums, total } from "@/lib/providers/usage";
import { requireAdmin } from "@/lib/services/roles";

const DAY_MS = 86_400_000;
const NO_APPROVALS: ApprovalCounts = {
  asked: 0,
  granted: 0,
  denied: 0,
  expired: 0,
  cancelled: 0,
  waiting: 0,
  median_wait_ms: null,
  p90_wait_ms: null,
};

interface Period {
  since: Date;
  /** Everyone, unless given. */
  userId?: string;
}

export function ownUsage(actor: Actor, { days }: UsageQuery): Promise<UsageReport> {
  return report(days, actor.id);
}

export async function teamUsage(actor: Actor, { days }: UsageQuery): Promise<UsageReport> {
  requireAdmin(actor);
  return report(days);
}

async function report(days: number, userId?: string): Promise<UsageReport> {
  const start = (Math.floor(Date.now() / DAY_MS) - days + 1) * DAY_MS;
  const dates = Array.from({ length: days }, (_, day) => new Date(start + day * DAY_MS).toISOString().slice(0, 10));
  const period = { since: new Date(start), userId };
  const [tokens, approvals] = await Promise.all([sumTokens(period), countApprovals(period)]);

  const spentOf = (key: string): Spent => tokens.get(key) ?? { ...NO_SPENDING, usage: NO_USAGE };
  const figuresOf = (key: string): Figures => ({
    ...spentOf(key),
    approvals: approvals.get(key) ?? NO_APPROVALS,
  });
  const named = (kind: string, keys: Iterable<string>): string[] =>
    [...keys].filter((key) => key.startsWith(`${kind} `)).map((key) => key.slice(kind.length + 1));
  const people = await db()
    .select({ id: users.id, name: users.name })
    .from(users)
    .where(inArray(users.id, named("person", [...tokens.keys(), ...approvals.keys()])))
    .orderBy(users.name);

  return {
    ...figuresOf("all"),
    days: dates.map((date) => ({ date, ...figuresOf(`day ${date}`) })),
    people: people.map((person) => ({ ...person, ...figuresOf(`person ${person.id}`) })).sort(byTokens),
    models: named("model", tokens.keys())
      .map((id) => ({ id, ...spentOf(`model ${id}`) }))
      .sort(byTokens),
  };
}

function byTokens(a: { usage: Usage }, b: { usage: Usage }): number {
  return b.usage.total_tokens - a.usage.total_tokens;
}

/** Groups rows in several ways in one pass. A group's key is "all", or such as "day 2026-01-31" or "person ID". */
function groupings(table: { createdAt: Column; userId: Column }, model?: Column): { key: SQL<string>; sets: SQL } {
  const day = sql`(${table.createdAt} at time zone 'UTC')::date`;
  const groups = [
    { by: day, label: sql`'day ' || to_char(${day}, 'YYYY-MM-DD')` },
    { by: sql`${table.userId}`, label: sql`'person ' || ${table.userId}` },
    ...(model ? [{ by: sql`${model}`, label: sql`'model ' || ${model}` }] : []),
  ];
  const list = (part: "by" | "label"): SQL =>
    sql.join(
      groups.map((group) => group[part]),
      sql`, `,
    );
  return { key: sql<string>`coalesce(${list("label")}, 'all')`, sets: sql`grouping sets (${list("by")}, ())` };
}

function within(table: { createdAt: Column; userId: Column }, { since, userId }: Period): SQL | undefined {
  return and(gte(table.createdAt, since), userId ? eq(table.userId, userId) : undefined);
}

async function sumTokens(period: Period): Promise<Map<string, Spent>> {
  const { key, sets } = groupings(tokenUsage, tokenUsage.model);
  const cost = sql<number | null>`sum(${tokenUsage.cost})`.mapWith(Number);
  const unpriced = total(
    sql`case when ${tokenUsage.cost} is null then ${tokenUsage.inputTokens} + ${tokenUsage.outputTokens} end`,
  );
  const rows = await db()
    .select({ key, cost, unpriced, ...tokenSums(tokenUsage) })
    .from(tokenUsage)
    .where(within(tokenUsage, period))
    .groupBy(sets);
  return new Map(rows.map((row) => [row.key, { usage: usageOf(row), cost: row.cost, unpriced_tokens: row.unpriced }]));
}

const isApproval = eq(gates.kind, "approval");

function countedColumns({ userId, status, decision, createdAt, closedAt }: typeof gates | typeof pastApprovals) {
  return { userId, status, decision, createdAt, closedAt };
}

/** For a session that is about to be deleted. It keeps nothing of what was asked. */
export async function keepApprovalFigures(tx: Tx, sessionId: string): Promise<void> {
  const status = sql<string>`replace(${gates.status}, 'open', 'cancelled')`.as("status");
  const own = tx
    .select({ ...countedColumns(gates), status })
    .from(gates)
    .where(and(isApproval, eq(gates.sessionId, sessionId)));
  await tx.insert(pastApprovals).select(own);
}

async function countApprovals(period: Period): Promise<Map<string, ApprovalCounts>> {
  const past = db().select(countedColumns(pastApprovals)).from(pastApprovals);
  const asked = db().select(countedColumns(gates)).from(gates).where(isApproval).unionAll(past).as("asked");
  const { key, sets } = groupings(asked);
  const decided = eq(asked.status, "decided");
  const denial = inArray(asked.decision, decisionSchema.options.filter(isDenial));
  const count = (condition: SQL): SQL<number> => sql`count(*) filter (where ${condition})`.mapWith(Number);
  const waited = sql`extract(epoch from ${asked.closedAt} - ${asked.createdAt}) * 1000`;
  const wait = (share: number): SQL<number | null> =>
    sql`round(percentile_cont(${share}::float8) within group (order by ${waited}) filter (where ${decided}))`.mapWith(
      Number,
    );

  const rows = await db()
    .select({
      key,
      asked: count(sql`true`),
      granted: count(sql`${decided} and not ${denial}`),
      denied: count(sql`${decided} and ${denial}`),
      expired: count(eq(asked.status, "expired")),
      cancelled: count(eq(asked.status, "cancelled")),
      waiting: count(eq(asked.status, "open")),
      median_wait_ms: wait(0.5),
      p90_wait_ms: wait(0.9),
    })
    .from(asked)
    .where(within(asked, period))
    .groupBy(sets);
  return new Map(rows.map(({ key: group, ...counts }) => [group, counts]));
}
