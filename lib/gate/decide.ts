import { isDeepStrictEqual } from "node:util";
import { eq } from "drizzle-orm";
import { onlyRow } from "@/db/client";
import { notify } from "@/db/notifications";
import { calls, gates } from "@/db/schema/sessions";
import { abridge } from "@/lib/base/abridge";
import { SPLIT_IT } from "@/lib/policy/reasons";
import type { Verdict } from "@/lib/policy/types";
import { type Decision, type DecisionBody, type DecisionResult, isDenial } from "@/lib/protocol/approvals";
import { type Actor, type CallArguments, personOf } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import type { Settings } from "@/lib/protocol/settings";
import { rememberRules } from "@/lib/rules/rules";
import { type CallRow, type GateRow, updateCall } from "@/lib/runs/calls";
import { emit, type HeldRun } from "@/lib/runs/runs";
import { auditApproval, type Edit } from "./approval-log";
import { type ApprovalGate, decideGate } from "./close";
import type { Reach } from "./reconcile";
import { stillAgreed } from "./reviewers";
import { judgeInWorkspace, sessionContextOf } from "./session-context";

export const NO_WORKAROUND = "Do not try to get the same effect another way.";

/** Throws if a person's edit does not fit the tool. The tools lie above the gate, so the caller supplies it. */
type ArgumentCheck = (call: CallRow, settings: Settings, edited: CallArguments) => Promise<void>;

/** Records what a person who may decide has chosen. `reach` says whose other waiting calls a saved rule may settle. */
export async function applyDecision(
  held: HeldRun,
  gate: ApprovalGate,
  actor: Actor,
  body: DecisionBody,
  checkArguments: ArgumentCheck,
): Promise<Omit<DecisionResult, "approval_id"> & { reach?: Reach }> {
  const decision = chosenDecision(actor, gate, body);
  if (gate.decision) return { decision: gate.decision, status: "decided" };
  requireOpen(gate, "approval");

  const comment = body.comment?.trim() || null;
  const edited = isDeepStrictEqual(abridge(body.arguments), abridge(gate.request.arguments))
    ? undefined
    : body.arguments;
  if (edited && gate.request.sent_by)
    throw new AppError("validation", "arguments: a held request is sent as it is; deny it with a comment instead");
  if (edited && gate.request.staged)
    throw new AppError("validation", "arguments: this call has already run; deny its changes with a comment instead");
  if (gate.reviewers > 0 && !isDenial(decision)) {
    if (actor.id === gate.userId)
      throw new AppError("forbidden", "Someone else must review this call. You can deny it.");
    if (edited) throw new AppError("validation", "arguments: a call that needs a reviewer cannot be edited");
    await agree(held, gate, actor, comment);
    if (gate.agreed.length < gate.reviewers) return { decision, status: "pending" };
  }
  const edit = edited && (await editCall(held, gate, edited, checkArguments));
  const comments = [gate.comment, comment].filter(Boolean).join("\n") || null;
  await decideGate(held, gate, { decision, by: personOf(actor), comment: comments, edit });
  return { decision, status: "decided", reach: await remember(held, gate, actor, decision, body.scope) };
}

/** The deadline counts even when the sweeper has not yet closed the gate. */
export function requireOpen(gate: GateRow, thing: string): void {
  if (gate.status === "cancelled") throw new AppError("conflict", `This ${thing} was cancelled.`);
  if (gate.status === "expired" || gate.expiresAt <= new Date())
    throw new AppError("conflict", `This ${thing} has expired.`);
}

function chosenDecision(actor: Actor, gate: ApprovalGate, body: DecisionBody): Decision {
  const decision = body.decision === "always" ? "always_command" : body.decision;
  const { choices } = gate.request;
  if (!choices.includes(decision))
    throw new AppError("validation", `decision: this approval takes ${choices.join(", ")}`);
  if (body.arguments && decision !== "once") throw new AppError("validation", "arguments: only with the decision once");
  if (body.scope === "team" && decision !== "deny_always" && decision !== "deny_command")
    throw new AppError("validation", "scope: team goes only with deny_always or deny_command");
  if (body.scope === "team" && actor.role !== "admin")
    throw new AppError("forbidden", "Only an admin can save a team rule.");
  return decision;
}

/** Counts a reviewer once, and for as long as they are one. The last agreement is recorded by the decision itself. */
async function agree(held: HeldRun, gate: ApprovalGate, actor: Actor, comment: string | null): Promise<void> {
  if (gate.agreed.some(({ id }) => id === actor.id)) return;
  gate.agreed = [...(await stillAgreed(held.tx, gate)), personOf(actor)];
  emit(held, "approval.agreed", { approval_id: gate.id, agreed: gate.agreed });
  if (gate.agreed.length >= gate.reviewers) return;
  const signed = comment && `${actor.name}: ${comment}`;
  await held.tx.update(gates).set({ agreed: gate.agreed, comment: signed }).where(eq(gates.id, gate.id));
  notify(held.tx, "inbox");
  await auditApproval(held, gate.request, { action: "approval.agreed", actor, details: { comment } });
}

async function editCall(
  held: HeldRun,
  gate: ApprovalGate,
  edited: CallArguments,
  checkArguments: ArgumentCheck,
): Promise<Edit> {
  const { tx, session, run } = held;
  const call = onlyRow(await tx.select().from(calls).where(eq(calls.id, gate.callId)));
  const context = await sessionContextOf(tx, session, run.id);
  await checkArguments(call, context.settings, edited);
  const verdict = await judgeInWorkspace({ tool: call.name, arguments: edited }, context);
  if (verdict.verdict === "deny") throw new AppError("validation", `The edited call is denied. ${verdict.reason}`);
  if (verdict.reviewers > 0) throw new AppError("validation", `The edited call needs a reviewer. ${verdict.reason}`);
  // No diff was seen for another file, so the person is shown one before it changes.
  if (gate.base !== null && edited.file_path !== call.arguments.file_path) gate.base = "";
  await updateCall(held, call, {
    arguments: edited,
    originalArguments: call.originalArguments ?? call.arguments,
  });
  return { arguments: edited, verdict };
}

/** Saves the very rules that the card named, and says whose waiting calls they may settle. */
async function remember(
  { tx, session }: HeldRun,
  gate: ApprovalGate,
  actor: Actor,
  decision: Decision,
  scope: DecisionBody["scope"],
): Promise<Reach | undefined> {
  const rules = gate.request.remembers[decision] ?? [];
  if (rules.length === 0) return undefined;
  await rememberRules(tx, actor, scope === "team" ? rules.map((rule) => ({ ...rule, scope })) : rules, session.id);
  if (decision === "session") return { sessionId: session.id };
  return scope === "team" ? {} : { userId: actor.id };
}

/** An approval counts only if people gave it, and as many and as senior as are needed now. */
export function satisfies(gate: GateRow, verdict: Verdict): boolean {
  const given = gate.status === "decided" && gate.decidedBy !== null;
  return given && gate.reviewers >= verdict.reviewers && (gate.adminReview || !verdict.adminReview);
}

/** What the model is told of a call that the policy denies. It must not forbid the way that the reason recommends. */
export function policyDenial({ reason, rule }: Verdict): string {
  const denial = reason.startsWith("Denied ") ? reason : `Denied: ${reason}`;
  if (reason.endsWith(SPLIT_IT)) return denial;
  if (!rule?.note) return `${denial} ${NO_WORKAROUND}`;
  return `${denial}${/[.!?]$/.test(denial) ? "" : "."} Follow the note, and try no other way to the same effect.`;
}

/** A command that was staged, was refused a host or made a request has run, whatever became of that. */
function whatWasLeftUndone(request: GateRow["request"]): string {
  const tool = "tool" in request ? request.tool : null;
  if ("staged" in request || tool === "network") return "";
  return tool === "request" || tool === "push" ? " It was not sent." : " The call did not run.";
}

/** What the model is told of a call that its gate refused; null if it did not. */
export function denialOf(gate: GateRow): string | null {
  if (gate.kind !== "approval") return null;
  if (gate.status === "expired") return `Denied: the approval expired before anyone answered. ${NO_WORKAROUND}`;
  if (!gate.decision || !isDenial(gate.decision)) return null;
  if (!gate.decidedBy) return `Denied: ${gate.comment} ${NO_WORKAROUND}`;
  const denied = `Denied by ${gate.decidedBy.name}.${whatWasLeftUndone(gate.request)}`;
  return gate.comment ? `${denied} Their comment: ${gate.comment}` : `${denied} ${NO_WORKAROUND}`;
}
