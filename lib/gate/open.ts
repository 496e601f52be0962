import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { notify } from "@/db/notifications";
import { gates } from "@/db/schema/sessions";
import { queueGateForDevices } from "@/lib/devices/events";
import { withAbridgedArguments } from "@/lib/events/large-arguments";
import { type ChangesVerdict, choicesForChanges } from "@/lib/policy/changes/judge-changes";
import { offeredChoices, solePrefix } from "@/lib/policy/choices";
import { describeCall } from "@/lib/policy/describe";
import type { Verdict } from "@/lib/policy/types";
import type { ApprovalRequest, QuestionRequest } from "@/lib/protocol/approvals";
import { countFiles } from "@/lib/protocol/effects";
import { summaryOf } from "@/lib/protocol/rules";
import { factsOf } from "@/lib/protocol/tools";
import { type CallRow, updateCall } from "@/lib/runs/calls";
import { withWhatStands } from "@/lib/runs/discarded";
import { emit, type HeldRun, turnIdOf } from "@/lib/runs/runs";
import { describeTask } from "@/lib/runs/tasks";
import { queueWebhook } from "@/lib/webhooks/events";
import { possibleReviewers } from "./reviewers";
import type { SessionContext } from "./session-context";

/** What a card shows beyond the call and its verdict. */
interface Shown extends Pick<ApprovalRequest, "diff" | "effects" | "scripts" | "uses"> {
  base?: string | null;
  askedAgain?: boolean;
}

function deadline({ settings }: SessionContext): string {
  return new Date(Date.now() + settings.approval_timeout_seconds * 1000).toISOString();
}

export async function openApproval(
  held: HeldRun,
  context: SessionContext,
  call: CallRow,
  verdict: Verdict | ChangesVerdict,
  preview: Shown | null,
): Promise<void> {
  const { reviewers, adminReview } = verdict;
  const isHeld = call.stage === "held";
  const judged = { tool: call.name, arguments: call.arguments };
  const request: ApprovalRequest = {
    approval_id: randomUUID(),
    call_id: call.id,
    reply_id: call.messageId ?? undefined,
    question: isHeld ? "Let these changes land?" : factsOf(call.name).question,
    ...judged,
    command: describeCall(judged),
    description: verdict.description || verdict.reason,
    hardline: false,
    pattern_key: verdict.patternKey,
    suggested_prefix: solePrefix(verdict),
    ...("issues" in verdict ? choicesForChanges(verdict) : offeredChoices(judged, verdict, context.policy)),
    reviewers,
    expires_at: deadline(context),
    diff: preview?.diff,
    effects: preview?.effects,
    staged: isHeld || undefined,
    output: isHeld && factsOf(call.name).effect === "runs_command" ? call.staged?.result.output : undefined,
    exit_code: call.staged?.result.details?.exit_code,
    sent_by: call.sentBy ?? undefined,
    task: await describeTask(held),
    reason: isHeld ? withWhatStands(call, verdict.reason) : verdict.reason,
    scripts: preview?.scripts,
    uses: preview?.uses,
    asked_again: preview?.askedAgain || undefined,
    rule: verdict.rule && summaryOf(verdict.rule),
    admin_review: adminReview,
    highlights: verdict.highlights,
    dangers: verdict.dangers,
    waiting_for: reviewers > 0 ? await possibleReviewers(held.tx, { adminReview, userId: call.userId }) : [],
  };
  const id = request.approval_id;
  // Without a diff, the arguments are what the person must read.
  const stored = request.diff === undefined ? request : withAbridgedArguments(call, request);
  await insertGate(held, call, { id, kind: "approval", request: stored, reviewers, adminReview, base: preview?.base });
  emit(held, "approval.required", stored);
  if (reviewers > 0) notify(held.tx, "inbox");
  const { sessionId, userId } = call;
  const { effects } = request;
  queueWebhook(held.tx, {
    type: "approval.waiting",
    sessionId,
    runId: turnIdOf(held.run),
    userId,
    approvalId: id,
    reviewers,
    tool: call.name,
    changes: isHeld && effects ? { files: countFiles(effects), at_issue: effects.at_issue ?? 0 } : undefined,
  });
}

export async function openQuestion(
  held: HeldRun,
  context: SessionContext,
  call: CallRow,
  { question, options = [], multiple = false }: { question: string; options?: string[]; multiple?: boolean },
): Promise<void> {
  const request: QuestionRequest = {
    clarify_id: randomUUID(),
    call_id: call.id,
    question,
    options,
    multiple,
    expires_at: deadline(context),
  };
  await insertGate(held, call, { id: request.clarify_id, kind: "question", request });
  emit(held, "clarify.required", request);
}

type NewGate = { id: string } & Pick<
  typeof gates.$inferInsert,
  "kind" | "request" | "reviewers" | "adminReview" | "base"
>;

async function insertGate(held: HeldRun, call: CallRow, gate: NewGate): Promise<void> {
  const { id: callId, sessionId, runId, userId } = call;
  const expiresAt = new Date(gate.request.expires_at);
  // Gates that open in one transaction would share its time, and be listed in no order.
  const createdAt = sql`greatest(now(), (select max(created_at) + '1 ms' from holdpoint.gates where run_id = ${runId}))`;
  await Promise.all([
    held.tx.insert(gates).values({ ...gate, callId, sessionId, runId, userId, expiresAt, createdAt }),
    updateCall(held, call, { gateId: gate.id }),
  ]);
  queueGateForDevices(held.tx, gate.id);
}
