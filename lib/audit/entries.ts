import { and, asc, desc, eq, gt, lt, lte, or, type SQL, sql } from "drizzle-orm";
import { db } from "@/db/client";
import { storable } from "@/db/columns";
import { auditEntries } from "@/db/schema/audit";
import type { AuditEntry, AuditFilters } from "@/lib/protocol/audit";

/** Small, because one entry can hold a whole file that a call wrote. */
const BATCH_SIZE = 200;

export async function newestEntries(filters: AuditFilters, limit: number, beforeSeq?: number): Promise<AuditEntry[]> {
  const rows = await db()
    .select()
    .from(auditEntries)
    .where(and(matching(filters), beforeSeq === undefined ? undefined : lt(auditEntries.seq, beforeSeq)))
    .orderBy(desc(auditEntries.seq))
    .limit(limit);
  return rows.map(toEntry);
}

/** Oldest first, a batch at a time, holding no connection in between. */
export async function* entriesUpTo(lastSeq: number, filters: AuditFilters = {}): AsyncGenerator<AuditEntry[]> {
  let afterSeq = 0;
  while (true) {
    const rows = await db()
      .select()
      .from(auditEntries)
      .where(and(matching(filters), gt(auditEntries.seq, afterSeq), lte(auditEntries.seq, lastSeq)))
      .orderBy(asc(auditEntries.seq))
      .limit(BATCH_SIZE);
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map(toEntry);
    afterSeq = last.seq;
  }
}

function matching({
  q,
  action,
  user_id,
  session_id,
  run_id,
  tool,
  verdict,
  since,
  until,
}: AuditFilters): SQL | undefined {
  const entry = auditEntries;
  return and(
    q ? holding(q.trim()) : undefined,
    action ? sql`starts_with(${entry.action} || '.', ${`${storable(action)}.`})` : undefined,
    user_id ? eq(entry.actorId, user_id) : undefined,
    session_id ? eq(entry.sessionId, session_id) : undefined,
    run_id ? eq(entry.runId, run_id) : undefined,
    tool ? eq(entry.tool, tool) : undefined,
    verdict ? eq(entry.verdict, verdict) : undefined,
    since ? sql`${entry.at} >= ${instant(since, "00:00:00")}` : undefined,
    until ? sql`${entry.at} <= ${instant(until, "23:59:59.999")}` : undefined,
  );
}

/** Looks in all that a row shows. The details are JSON, where a quote or a backslash is spelled with an escape. */
function holding(text: string): SQL | undefined {
  const { action, actorName, tool, command, details } = auditEntries;
  const shown = sql`concat_ws(' ', ${actorName}, ${action}, translate(${action}, '._', '  '), ${tool}, ${command})`;
  const holds = (within: SQL, wanted: string): SQL => sql`strpos(lower(${within}), lower(${wanted})) > 0`;
  return or(holds(shown, storable(text)), holds(sql`${details}::text`, JSON.stringify(text).slice(1, -1)));
}

/** Through seconds, because Postgres refuses some times that ISO 8601 allows, such as those in the year 0. */
function instant(dayOrTime: string, timeOfDay: string): SQL {
  const millis = Date.parse(dayOrTime.includes("T") ? dayOrTime : `${dayOrTime}T${timeOfDay}Z`);
  return sql`to_timestamp(${millis / 1000})`;
}

function toEntry(row: typeof auditEntries.$inferSelect): AuditEntry {
  return {
    seq: row.seq,
    id: row.id,
    at: row.at.toISOString(),
    actor: row.actorId ? { id: row.actorId, name: row.actorName ?? "" } : null,
    action: row.action,
    session_id: row.sessionId,
    run_id: row.runId,
    tool: row.tool,
    command: row.command,
    arguments: row.arguments,
    verdict: row.verdict,
    details: row.details,
    hash: row.hash,
  };
}
