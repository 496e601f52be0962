import { isDeepStrictEqual } from "node:util";
import { and, asc, count, desc, eq, gt, ne, or, type SQL, sql } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { newerThan, olderThan, pageOf } from "@/db/paging";
import { users } from "@/db/schema/accounts";
import { calls, gates, messages } from "@/db/schema/sessions";
import { abridge } from "@/lib/base/abridge";
import { storedAbridged } from "@/lib/events/large-arguments";
import type {
  Approval,
  ApprovalOutcome,
  ApprovalRequest,
  ApprovalsQuery,
  OpenApproval,
} from "@/lib/protocol/approvals";
import { type Actor, type CallArguments, idSchema, type Person } from "@/lib/protocol/common";
import { notFound } from "@/lib/protocol/errors";
import type { CallRow, GateRow } from "@/lib/runs/calls";
import { findSession } from "@/lib/runs/sessions";
import { canSee, mayReview } from "./access";

const INPUT_SHOWN = 2000;

function awaitsReviewBy(actor: Actor): SQL | undefined {
  if (actor.role === "member") return sql`false`;
  return and(
    sql`${gates.reviewers} > 0`,
    ne(gates.userId, actor.id),
    actor.role === "admin" ? undefined : eq(gates.adminReview, false),
    // `agreed` is only ever searched as text; a name cannot forge this, because its quotes would be escaped.
    sql`strpos(${gates.agreed}::text, ${`"id":"${actor.id}"`}) = 0`,
  );
}

function openAnd(condition: SQL | undefined): SQL | undefined {
  return and(sql`${gates.status} = 'open'`, eq(gates.kind, "approval"), gt(gates.expiresAt, new Date()), condition);
}

interface Found {
  gate: GateRow;
  owner: Person;
  input: string | null;
  whole: CallArguments | null;
  turnId: string;
}

function findApprovals(where: SQL | undefined, direction = asc, limit = 1): Promise<Found[]> {
  const turnId = sql<string>`(select coalesce(parent_id, id) from holdpoint.runs where id = ${gates.runId})`;
  const input = sql<string | null>`(
    select left(${messages.content}, ${INPUT_SHOWN}) from ${messages}
    where ${messages.runId} = ${turnId} and ${messages.role} = 'user' order by ${messages.position} limit 1)`;
  const whole = sql<CallArguments | null>`(
    select ${calls.arguments} from ${calls} where ${calls.id} = ${gates.callId} and ${storedAbridged(gates.request)})`;
  return db()
    .select({ gate: gates, owner: { id: users.id, name: users.name }, input, whole, turnId })
    .from(gates)
    .innerJoin(users, eq(users.id, gates.userId))
    .where(where)
    .orderBy(direction(gates.createdAt), direction(gates.id))
    .limit(limit);
}

function toOpenApproval({ gate, owner, input, whole, turnId }: Found): OpenApproval {
  return {
    ...(gate.request as ApprovalRequest),
    ...(whole && { arguments: whole, abridged: undefined }),
    run_id: turnId,
    session_id: gate.sessionId,
    owner,
    input: input ?? "",
    agreed: gate.agreed,
    created_at: gate.createdAt.toISOString(),
  };
}

/** What the caller can decide now: their own approvals, and other people's that need them as a reviewer. */
export async function listApprovals(
  actor: Actor,
  { limit, cursor, order }: ApprovalsQuery,
): Promise<{ approvals: OpenApproval[]; next_cursor: string | null }> {
  const [direction, after] = order === "oldest" ? [asc, newerThan] : [desc, olderThan];
  const decidable = openAnd(or(eq(gates.userId, actor.id), awaitsReviewBy(actor)));
  const found = await findApprovals(and(decidable, after(cursor, gates.createdAt, gates.id)), direction, limit + 1);
  const withIds = found.map((each) => ({ ...each, id: each.gate.id }));
  const { rows, next_cursor } = pageOf(withIds, limit, ({ gate }) => gate.createdAt);
  return { approvals: rows.map(toOpenApproval), next_cursor };
}

function outcomeOf(gate: GateRow, call: CallRow): ApprovalOutcome | null {
  const { status, decision, decidedBy, comment, request } = gate;
  if (!decision) {
    if (status === "cancelled") return { status };
    return status === "expired" || gate.expiresAt <= new Date() ? { status: "expired" } : null;
  }
  const wasEdited =
    call.originalArguments &&
    "arguments" in request &&
    !isDeepStrictEqual(abridge(call.arguments), abridge(request.arguments));
  return {
    status: "decided",
    decision,
    decided_by: decidedBy?.id ?? null,
    decided_by_name: decidedBy?.name ?? null,
    comment,
    arguments: wasEdited ? call.arguments : undefined,
  };
}

/** One approval, waiting or not, for its reviewers and for whoever can see its session. */
export async function getApproval(actor: Actor, id: string): Promise<Approval> {
  const [found] = idSchema.safeParse(id).success
    ? await findApprovals(and(eq(gates.id, id), eq(gates.kind, "approval")))
    : [];
  if (!found) throw notFound("approval");
  const { gate } = found;
  const [session, [call]] = await Promise.all([
    findSession(db(), gate.sessionId),
    db().select().from(calls).where(eq(calls.id, gate.callId)),
  ]);
  if (!session || !call || !(mayReview(actor, gate) || canSee(actor, session))) throw notFound("approval");
  return {
    ...toOpenApproval(found),
    outcome: outcomeOf(gate, call),
    closed_at: gate.closedAt?.toISOString() ?? null,
    call: { status: call.status, started: call.startedAt !== null },
  };
}

/** How many of other people's approvals wait for the caller's review. */
export async function countInbox(actor: Actor): Promise<number> {
  if (actor.role === "member") return 0;
  return onlyRow(
    await db()
      .select({ waiting: count() })
      .from(gates)
      .where(openAnd(awaitsReviewBy(actor))),
  ).waiting;
}
