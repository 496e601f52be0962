import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { sql } from "drizzle-orm";
import { storable } from "@/db/columns";
import { auditEntries, auditHead } from "@/db/schema/audit";
import { batchedAtCommit, type Tx } from "@/db/transaction";
import { abridge } from "@/lib/base/abridge";
import { maskDeep, maskSecrets } from "@/lib/base/mask";
import type { CallArguments, Person } from "@/lib/protocol/common";
import { type AuditContent, digestOf, FIRST_LINK } from "./chain";

export interface AuditRecord {
  /** Null when the server acts by itself. */
  actor: Person | null;
  /** `subject.verb`, such as `rule.created`. */
  action: string;
  sessionId?: string | null;
  runId?: string | null;
  tool?: string | null;
  command?: string | null;
  arguments?: CallArguments | null;
  verdict?: string | null;
  details?: Record<string, unknown> | null;
}

/** Hashing more at once would hold up other requests. */
const ENTRIES_A_STATEMENT = 500;

const collect = batchedAtCommit<AuditContent>("audit", async (tx, all) => {
  for (let start = 0; start < all.length; start += ENTRIES_A_STATEMENT) {
    const contents = all.slice(start, start + ENTRIES_A_STATEMENT);
    if (await append(tx, contents)) continue;
    await tx.insert(auditHead).values({ seq: 0, hash: FIRST_LINK }).onConflictDoNothing();
    await append(tx, contents);
  }
});

/** Adds an entry to the audit log if, and only if, the transaction commits. */
export function audit(tx: Tx, record: AuditRecord): void {
  // Every value takes the form that Postgres will give back, or its hash would not verify.
  collect(tx, {
    id: randomUUID(),
    at: new Date().toISOString(),
    actor: record.actor && { id: record.actor.id.toLowerCase(), name: storable(record.actor.name) },
    action: record.action,
    session_id: record.sessionId?.toLowerCase() ?? null,
    run_id: record.runId?.toLowerCase() ?? null,
    tool: record.tool ? storable(record.tool) : null,
    command: record.command ? storable(maskSecrets(abridge(record.command))) : null,
    arguments: maskDeep(abridge(record.arguments ?? null)),
    verdict: record.verdict ?? null,
    details: maskDeep(abridge(record.details ?? null)),
  });
}

/** The fields of `after` that differ from `before`, for an entry's details; null when none do. */
export function changesBetween<T extends object>(
  before: T,
  after: Partial<T>,
): Record<string, { from: unknown; to: unknown }> | null {
  const changes = Object.entries(after)
    .map(([key, to]) => [key, { from: before[key as keyof T], to }] as const)
    .filter(([, { from, to }]) => to !== undefined && !isDeepStrictEqual(from, to));
  return changes.length ? Object.fromEntries(changes) : null;
}

/**
 * Postgres links the digests into the chain, so the head is locked only for this statement and the commit.
 * False when there is no head yet.
 */
async function append(tx: Tx, contents: AuditContent[]): Promise<boolean> {
  const rows = contents.map((content, index) => ({
    ...content,
    n: index + 1,
    digest: digestOf(content),
    actor_id: content.actor?.id,
    actor_name: content.actor?.name,
    // As text, because json_to_recordset refuses the escapes of NUL and of half a surrogate pair.
    arguments: content.arguments && JSON.stringify(content.arguments),
    details: content.details && JSON.stringify(content.details),
  }));
  const moved = await tx.execute(sql`
    with recursive head as (select seq, hash from ${auditHead} for update),
    entry as (
      select * from json_to_recordset(${JSON.stringify(rows)}::json) as entry(
        n int, digest text, id uuid, at timestamptz, actor_id uuid, actor_name text, action text,
        session_id uuid, run_id uuid, tool text, command text, arguments text, verdict text, details text)
    ),
    chain as (
      select 0 as n, seq, hash from head
      union all
      select entry.n, seq + 1, encode(sha256(convert_to(hash || digest, 'utf8')), 'hex')
      from chain join entry on entry.n = chain.n + 1
    ),
    added as (
      insert into ${auditEntries}
        (seq, hash, id, at, actor_id, actor_name, action, session_id, run_id, tool, command, arguments, verdict, details)
      select seq, hash, id, at, actor_id, actor_name, action, session_id, run_id, tool, command, arguments::json, verdict,
        details::json
      from chain join entry using (n)
    )
    update ${auditHead} set seq = chain.seq, hash = chain.hash from chain where n = ${rows.length} returning 1`);
  return moved.length > 0;
}
