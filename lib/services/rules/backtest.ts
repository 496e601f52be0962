import { and, desc, eq, isNull, or } from "drizzle-orm";
import { db } from "@/db/client";
import { olderThan, pageOf } from "@/db/paging";
import { users } from "@/db/schema/accounts";
import { rules } from "@/db/schema/rules";
import { calls, sessions } from "@/db/schema/sessions";
import { allConnections } from "@/lib/connections/connections";
import { runJob } from "@/lib/files/thread/pool";
import type { PolicyRule } from "@/lib/policy/types";
import { unboundContext } from "@/lib/policy/unbound-context";
import type { Actor } from "@/lib/protocol/common";
import type { BacktestBody, BacktestResult } from "@/lib/protocol/policy";
import { isInForce, policyColumns } from "@/lib/rules/rules";
import { sandboxStatus } from "@/lib/sandbox/status";
import { readSettings } from "@/lib/settings/settings";
import { draftRules } from "./tester";

const MAX_CALLS = 100_000;
/** Small enough that other work gets its turn in the threads between batches. */
const BATCH = 1000;

/** Judges the newest calls twice, under today's rules and with the drafts added, each in its session's present mode. */
export async function backtest(actor: Actor, body: BacktestBody): Promise<BacktestResult> {
  const onlyUserId = actor.role === "admin" && body.owner === "anyone" ? undefined : actor.id;
  const drafts = await draftRules(body.rules);
  const stored = await storedRules(onlyUserId);
  const replaced = [...stored.values()].flat().find((rule) => rule.id === body.replaces);
  const [settings, sandbox] = await Promise.all([readSettings(db()), sandboxStatus()]);
  const server = unboundContext([], {
    connections: await allConnections(db()),
    sandboxed: sandbox.working,
    membersMayAllowHosts: settings.members_may_allow_hosts,
  });

  const result: BacktestResult = { examined: 0, changed_count: 0, changed: [] };
  for await (const past of pastCalls(onlyUserId)) {
    result.examined += past.length;
    const calls = past.map((call) =>
      call.mode === "yolo" && !settings.allow_yolo ? { ...call, mode: "default" as const } : call,
    );
    const holders = new Set(["team", ...past.flatMap(({ userId, sessionId }) => [userId, sessionId])]);
    const held = new Map([...stored].filter(([holder]) => holders.has(holder)));
    const changed = await runJob("changesAmong", [calls, { server, stored: held, drafts, replaced }]);
    result.changed.push(...changed.slice(0, body.limit - result.changed.length));
    result.changed_count += changed.length;
  }
  return result;
}

function batchOfCalls(userId: string | undefined, cursor: string | undefined) {
  return db()
    .select({
      id: calls.id,
      tool: calls.name,
      arguments: calls.arguments,
      at: calls.createdAt,
      userId: calls.userId,
      sessionId: calls.sessionId,
      mode: sessions.mode,
      role: users.role,
    })
    .from(calls)
    .innerJoin(sessions, eq(sessions.id, calls.sessionId))
    .innerJoin(users, eq(users.id, calls.userId))
    .where(
      and(
        isNull(calls.problem),
        eq(calls.copied, false),
        userId ? eq(calls.userId, userId) : undefined,
        olderThan(cursor, calls.createdAt, calls.id),
      ),
    )
    .orderBy(desc(calls.createdAt), desc(calls.id))
    .limit(BATCH + 1);
}

async function* pastCalls(userId: string | undefined): AsyncGenerator<Awaited<ReturnType<typeof batchOfCalls>>> {
  let cursor: string | undefined;
  for (let taken = 0; taken < MAX_CALLS; taken += BATCH) {
    const page = pageOf(await batchOfCalls(userId, cursor), BATCH, (call) => call.at);
    yield page.rows;
    if (!page.next_cursor) return;
    cursor = page.next_cursor;
  }
}

/** By the session or the person that holds them, or under "team". */
async function storedRules(onlyUserId: string | undefined): Promise<Map<string, PolicyRule[]>> {
  const rows = await db()
    .select({ ...policyColumns, ownerId: rules.ownerId, sessionId: rules.sessionId })
    .from(rules)
    .where(and(isInForce(), onlyUserId ? or(isNull(rules.ownerId), eq(rules.ownerId, onlyUserId)) : undefined));
  const byHolder = new Map<string, PolicyRule[]>();
  for (const { ownerId, sessionId, ...rule } of rows) {
    const holder = sessionId ?? ownerId ?? "team";
    const held = byHolder.get(holder) ?? [];
    held.push(rule);
    byHolder.set(holder, held);
  }
  return byHolder;
}
