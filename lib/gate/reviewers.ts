import { isDeepStrictEqual } from "node:util";
import { and, asc, eq, inArray, notInArray, type SQL, sql } from "drizzle-orm";
import { db, type Queryable } from "@/db/client";
import { notify } from "@/db/notifications";
import { users } from "@/db/schema/accounts";
import { gates } from "@/db/schema/sessions";
import { transaction } from "@/db/transaction";
import { BUILT_IN_ADMIN } from "@/lib/accounts/users";
import type { Person } from "@/lib/protocol/common";
import type { GateRow } from "@/lib/runs/calls";
import { emit, type HeldRun, holdRun } from "@/lib/runs/runs";
import { type ApprovalGate, isApproval } from "./close";

const REVIEWERS_NAMED = 20;

function reviewersAmong(q: Queryable, adminReview: boolean, among: SQL): Promise<Person[]> {
  const roles = adminReview ? (["admin"] as const) : (["approver", "admin"] as const);
  return q
    .select({ id: users.id, name: users.name })
    .from(users)
    .where(and(inArray(users.role, roles), eq(users.disabled, false), among))
    .orderBy(asc(users.name))
    .limit(REVIEWERS_NAMED);
}

export function possibleReviewers(q: Queryable, gate: Pick<GateRow, "adminReview" | "userId">): Promise<Person[]> {
  return reviewersAmong(q, gate.adminReview, notInArray(users.id, [gate.userId, BUILT_IN_ADMIN.id]));
}

/** An agreement counts for as long as the person who gave it is a reviewer. */
export function stillAgreed(q: Queryable, gate: GateRow): Promise<Person[]> {
  const ids = gate.agreed.map(({ id }) => id);
  return reviewersAmong(q, gate.adminReview, inArray(users.id, ids));
}

/** Brings waiting cards up to date with a change to an account. Safety does not rest on this: each agreement counts afresh. */
export async function recountReviewers(): Promise<void> {
  const underReview = sql`${gates.status} = 'open' and ${gates.reviewers} > 0`;
  for (const { runId } of await db().selectDistinct({ runId: gates.runId }).from(gates).where(underReview)) {
    await transaction(async (tx) => {
      const held = await holdRun(tx, runId);
      if (!held) return;
      const open = await tx
        .select()
        .from(gates)
        .where(and(eq(gates.runId, runId), underReview));
      for (const gate of open.filter(isApproval)) await recount(held, gate);
    });
  }
}

async function recount(held: HeldRun, gate: ApprovalGate): Promise<void> {
  const [agreed, waiting_for] = await Promise.all([stillAgreed(held.tx, gate), possibleReviewers(held.tx, gate)]);
  if (isDeepStrictEqual([agreed, waiting_for], [gate.agreed, gate.request.waiting_for])) return;
  // A comment goes with the agreement that it came with.
  const comment = agreed.length > 0 ? gate.comment : null;
  await held.tx
    .update(gates)
    .set({ agreed, comment, request: { ...gate.request, waiting_for } })
    .where(eq(gates.id, gate.id));
  emit(held, "approval.reviewers", { approval_id: gate.id, agreed, waiting_for });
  notify(held.tx, "inbox");
}
