import { isDeepStrictEqual } from "node:util";
import { eq, sql } from "drizzle-orm";
import { prebuilt } from "@/db/prebuilt";
import { gates } from "@/db/schema/sessions";
import { type Tx, transaction } from "@/db/transaction";
import { type ApprovalGate, answerGate, isApproval } from "@/lib/gate/close";
import { applyDecision, requireOpen } from "@/lib/gate/decide";
import { settleWaitingCalls } from "@/lib/gate/reconcile";
import type { AnswerResult, DecisionBody, DecisionResult, QuestionResponse } from "@/lib/protocol/approvals";
import { type Actor, idSchema, personOf } from "@/lib/protocol/common";
import { AppError, isAppError, notFound, parseInput } from "@/lib/protocol/errors";
import type { GateRow } from "@/lib/runs/calls";
import { type HeldRun, holdRun, turnIdOf } from "@/lib/runs/runs";
import { toolFor } from "@/lib/tools/registry";
import { type Receipt, receiptFor } from "@/lib/transcript/receipts";
import { isAskedToReview, mayReview, requireOwner } from "./access";
import { getApproval } from "./inbox";

const readGate = prebuilt((q) =>
  q
    .select()
    .from(gates)
    .where(eq(gates.id, sql.placeholder("id"))),
);

async function holdGate(tx: Tx, runId: string, id: string, thing: string): Promise<{ held: HeldRun; gate: GateRow }> {
  if (![runId, id].every((value) => idSchema.safeParse(value).success)) throw notFound(thing);
  const [turn, [gate]] = await Promise.all([holdRun(tx, runId), readGate(tx, { id })]);
  if (!turn || gate?.sessionId !== turn.session.id) throw notFound(thing);
  // A subagent's approvals go by its parent's id.
  const held = gate.runId === turn.run.id ? turn : await holdRun(tx, gate.runId);
  if (!held || turnIdOf(held.run) !== turn.run.id) throw notFound(thing);
  return { held, gate };
}

function requireDecider(actor: Actor, { session }: HeldRun, gate: ApprovalGate): void {
  if (!isAskedToReview(actor, gate)) requireOwner(actor, session, "approval");
  else if (!mayReview(actor, gate)) {
    throw new AppError(
      "forbidden",
      "Commands run without a sandbox on this server, so only an admin can review this one.",
    );
  }
}

export async function decideApproval(
  actor: Actor,
  runId: string,
  id: string,
  body: DecisionBody,
): Promise<DecisionResult> {
  const { reach, ...result } = await transaction(async (tx) => {
    const { held, gate } = await holdGate(tx, runId, id, "approval");
    if (!isApproval(gate)) throw notFound("approval");
    requireDecider(actor, held, gate);
    return applyDecision(held, gate, actor, body, async (call, settings, edited) => {
      const tool = await toolFor(tx, settings, call);
      if (tool) parseInput(tool.schema, edited);
    });
  });
  if (reach) await settleWaitingCalls(reach);
  return { approval_id: id, ...result };
}

/** Gives each approval the same decision, one by one as if on its own card, and says what became of each. */
export async function decideEach(actor: Actor, runId: string, ids: string[], body: DecisionBody): Promise<Receipt[]> {
  const receipts: Receipt[] = [];
  for (const id of new Set(ids)) {
    await decideApproval(actor, runId, id, body).catch(async (error: unknown) => {
      const hasLapsed = isAppError(error) && error.code === "conflict" && (await getApproval(actor, id)).outcome;
      if (!hasLapsed) throw error;
    });
    receipts.push(receiptFor(await getApproval(actor, id), body, actor.id));
  }
  return receipts;
}

export function answerQuestion(
  actor: Actor,
  runId: string,
  id: string,
  response: QuestionResponse,
): Promise<AnswerResult> {
  return transaction(async (tx) => {
    const { held, gate } = await holdGate(tx, runId, id, "question");
    if (isApproval(gate)) throw notFound("question");
    requireOwner(actor, held.session, "question");
    if (gate.status === "decided") {
      if (!isDeepStrictEqual(gate.response, response))
        throw new AppError("conflict", "This question was already answered.");
    } else {
      requireOpen(gate, "question");
      await answerGate(held, gate, personOf(actor), response);
    }
    return { clarify_id: id, accepted: true };
  });
}
