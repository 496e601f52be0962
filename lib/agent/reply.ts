import { randomUUID } from "node:crypto";
import { calls, messages } from "@/db/schema/sessions";
import type { ModelReply, ModelRequest } from "@/lib/model/types";
import type { Usage } from "@/lib/protocol/common";
import { usageOf } from "@/lib/protocol/usage";
import { withLease } from "@/lib/runs/lease";
import { completeMessage, placeOfMessages, type StreamedMessage } from "@/lib/runs/messages";
import { emit, type HeldRun, updateRun } from "@/lib/runs/runs";
import { updateSession } from "@/lib/runs/sessions";
import { askModel } from "./ask-model";
import type { RunHandle, RunState } from "./run-handle";
import type { ContextWindow } from "./window";

const blankMessage = (): StreamedMessage => ({ id: randomUUID(), text: "", reasoning: "" });

export function retryNotice({ attempt, delayMs, reason }: { attempt: number; delayMs: number; reason: string }) {
  const text = `${reason} Trying again in ${Math.ceil(delayMs / 1000)} s (retry ${attempt}).`;
  return { level: "warning", text } as const;
}

/** Streams one reply to the people watching, and stores it with its calls. */
export async function streamReply(
  { lease, cancel, live }: RunHandle,
  { session, run }: RunState,
  window: ContextWindow,
  request: ModelRequest,
): Promise<void> {
  let message = blankMessage();
  const afterDeltas = async (work: (held: HeldRun) => Promise<void>): Promise<void> => {
    await live.flush(lease);
    await withLease(lease, work);
  };

  const { reply, usage } = await askModel(lease, window.endpoint, request, {
    signal: cancel.signal,
    onDelta(kind, text) {
      if (kind === "reasoning" && session.reasoning === "hidden") return;
      message[kind] += text;
      if (run.parentId) return;
      live.add(lease, {
        type: kind === "text" ? "message.delta" : "reasoning.delta",
        payload: { message_id: message.id, text },
      });
    },
    async onRetry(retry) {
      await afterDeltas(async (held) => {
        completeMessage(held, message, true);
        emit(held, "notice", retryNotice(retry));
      });
      message = blankMessage();
    },
  })
    .then(async (whole) => {
      await window.check(run.parentId ? null : session.lastPrompt, request, whole.reply);
      return whole;
    })
    .catch(async (error: unknown) => {
      await afterDeltas(async (held) => {
        // Stopped text is part of the conversation. Any other broken reply is asked for again, and must not be doubled.
        if (cancel.reason === "user" && message.text && !(await insertMessage(held, message))) return;
        completeMessage(held, message, true);
        await updateRun(held, { prunableSince: new Date() });
      });
      throw error;
    });

  await afterDeltas(async (held) => {
    const whole = { ...message, text: reply.text };
    if (!(await insertMessage(held, whole, reply.providerState))) return;
    completeMessage(held, whole, false);
    if (held.run.systemPrompt === null) await updateRun(held, { systemPrompt: run.systemPrompt });
    await recordStep(held, whole.id, reply, usage, window.size);
    await window.record(held);
  });
}

/** False when an earlier try, whose answer was lost, has stored it already. */
async function insertMessage(
  { tx, run }: HeldRun,
  { id, text }: StreamedMessage,
  providerState?: unknown,
): Promise<boolean> {
  const inserted = await tx
    .insert(messages)
    .values({ ...placeOfMessages(run), id, role: "assistant", content: text, providerState })
    .onConflictDoNothing()
    .returning({ id: messages.id });
  return inserted.length > 0;
}

async function recordStep(
  held: HeldRun,
  messageId: string,
  reply: ModelReply,
  usage: Usage,
  window: number,
): Promise<void> {
  const { tx, run, session } = held;
  const owners = { sessionId: session.id, runId: run.id, userId: run.userId, messageId };
  const isAnswer = reply.calls.length === 0;
  await Promise.all([
    isAnswer || tx.insert(calls).values(reply.calls.map((call) => ({ ...call, ...owners }))),
    updateRun(held, {
      steps: run.steps + 1,
      output: isAnswer ? reply.text : null,
      prunableSince: new Date(),
    }),
    run.parentId || updateSession(tx, session, { contextTokens: usage.total_tokens }),
  ]);
  emit(held, "usage.updated", { usage: usageOf(run), context_tokens: usage.total_tokens, context_window: window });
  if (reply.cutAt) {
    const text = `The reply was cut at the limit of ${reply.cutAt}, and none of its calls ran. The model may be looping.`;
    emit(held, "notice", { level: "warning", text });
  } else if (isAnswer && reply.truncated) {
    emit(held, "notice", {
      level: "warning",
      text: "The answer was cut off at the model's limit. Ask it to continue.",
    });
  } else if (isAnswer && !reply.text.trim()) {
    emit(held, "notice", { level: "warning", text: "The model ended its turn without an answer." });
  }
}
