import { and, eq } from "drizzle-orm";
import { notify } from "@/db/notifications";
import { gates } from "@/db/schema/sessions";
import type { Verdict } from "@/lib/policy/types";
import type { ApprovalRequest, Decision, QuestionResponse } from "@/lib/protocol/approvals";
import type { Person } from "@/lib/protocol/common";
import { type RuleSummary, summaryOf } from "@/lib/protocol/rules";
import type { GateRow } from "@/lib/runs/calls";
import { enqueueRun } from "@/lib/runs/queue";
import { emit, type HeldRun } from "@/lib/runs/runs";
import { auditApproval, type Edit } from "./approval-log";

export type ApprovalGate = GateRow & { request: ApprovalRequest };

export function isApproval(gate: GateRow): gate is ApprovalGate {
  return gate.kind === "approval";
}

export interface Ruling {
  decision: Decision;
  /** Null when a change of rules or mode made it. */
  by: Person | null;
  comment: string | null;
  edit?: Edit;
  /** The rule that made it, when no person did. */
  settledBy?: RuleSummary;
}

/** Every way out of `open` passes here, under the session's lock, so a gate closes only once. */
async function closeGate(held: HeldRun, gate: GateRow, outcome: Partial<GateRow>): Promise<void> {
  const changes = { ...outcome, closedAt: new Date() };
  const closed = await held.tx
    .update(gates)
    .set(changes)
    .where(and(eq(gates.id, gate.id), eq(gates.status, "open")))
    .returning({ id: gates.id });
  if (closed.length === 0) throw new Error("The gate was read without the session's lock, and has closed since.");
  Object.assign(gate, changes);
  if (gate.reviewers > 0) notify(held.tx, "inbox");
  if ("sent_by" in gate.request && gate.request.sent_by) notify(held.tx, "outgoing", gate.callId);
  if (held.run.status === "waiting") await enqueueRun(held);
}

export async function decideGate(held: HeldRun, gate: ApprovalGate, ruling: Ruling): Promise<void> {
  const { decision, by, comment, edit, settledBy } = ruling;
  const { agreed, base } = gate;
  emit(held, "approval.decided", {
    approval_id: gate.id,
    decision,
    decided_by: by?.id ?? null,
    decided_by_name: by?.name ?? null,
    comment,
    arguments: edit?.arguments,
  });
  const details = { decision, comment, agreed, settled_by: settledBy };
  await Promise.all([
    closeGate(held, gate, { status: "decided", decision, decidedBy: by, comment, agreed, base }),
    auditApproval(held, gate.request, { action: "approval.decided", actor: by, details, edit }),
  ]);
}

/** Closes an approval whose call no longer needs asking about. */
export function settleGate(held: HeldRun, gate: ApprovalGate, verdict: Verdict): Promise<void> {
  const decision = verdict.verdict === "allow" ? "once" : "deny";
  const settledBy = verdict.rule ? summaryOf(verdict.rule) : undefined;
  return decideGate(held, gate, { decision, by: null, comment: verdict.reason, settledBy });
}

export function answerGate(held: HeldRun, gate: GateRow, by: Person, response: QuestionResponse): Promise<void> {
  emit(held, "clarify.answered", { clarify_id: gate.id, response });
  return closeGate(held, gate, { status: "decided", decidedBy: by, response });
}

/** Closes a gate that nobody answered. */
export async function abandonGate(held: HeldRun, gate: GateRow, status: "expired" | "cancelled"): Promise<void> {
  emit(held, `approval.${status}`, { approval_id: gate.id });
  if (isApproval(gate))
    await auditApproval(held, gate.request, { action: `approval.${status}`, actor: held.run.stoppedBy });
  await closeGate(held, gate, { status });
}
