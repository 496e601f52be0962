"use server";

import * as z from "zod";
import { currentActor } from "@/app/current-actor";
import {
  type AnswerResult,
  type DecisionBody,
  decisionBody,
  type QuestionResponse,
  responseSchema,
} from "@/lib/protocol/approvals";
import { type Actor, idSchema } from "@/lib/protocol/common";
import { type ErrorBody, notFound, parseInput } from "@/lib/protocol/errors";
import { describeFailure } from "@/lib/services/failures";
import { answerQuestion, decideEach } from "@/lib/services/sessions/approvals";
import type { Receipt } from "@/lib/transcript/receipts";

/** Errors are returned, not thrown, because Next hides the message of an error thrown by an action. */
export type Reply<T> = { result: T } | { error: ErrorBody };

async function reply<T>(ids: string[], work: (actor: Actor) => Promise<T>): Promise<Reply<T>> {
  const actor = await currentActor();
  try {
    if (!z.array(idSchema).safeParse(ids).success) throw notFound("request");
    return { result: await work(actor) };
  } catch (error) {
    return { error: describeFailure(error) };
  }
}

export async function decide(runId: string, approvalIds: string[], body: DecisionBody): Promise<Reply<Receipt[]>> {
  return reply([runId], (actor) =>
    decideEach(actor, runId, parseInput(z.array(idSchema).max(1000), approvalIds), parseInput(decisionBody, body)),
  );
}

export async function answer(runId: string, clarifyId: string, text: QuestionResponse): Promise<Reply<AnswerResult>> {
  return reply([runId, clarifyId], (actor) =>
    answerQuestion(actor, runId, clarifyId, parseInput(responseSchema, text)),
  );
}
