import { randomUUID } from "node:crypto";
import { and, eq } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { messages, runs } from "@/db/schema/sessions";
import { idFrom } from "@/lib/base/digest";
import { liveRunOf, type RunRow } from "./runs";

/** A message as it is sent. Sent again with the same key, it must arrive once, whether as a run or as steering. */
export interface Sending {
  sessionId: string;
  text: string;
  key: string | undefined;
}

/** Steering with a key gets an id that follows from it, so that a repeat is found without storing the key. */
export function steeringId({ sessionId, text, key }: Sending): string {
  return key ? idFrom([sessionId, key, text]) : randomUUID();
}

export async function runStartedBy(q: Queryable, { sessionId, key }: Sending): Promise<RunRow | undefined> {
  if (!key) return undefined;
  const [run] = await q
    .select()
    .from(runs)
    .where(and(eq(runs.sessionId, sessionId), eq(runs.idempotencyKey, key)));
  return run;
}

export async function runSteeredBy(q: Queryable, sending: Sending): Promise<RunRow | undefined> {
  if (!sending.key) return undefined;
  const id = steeringId(sending);
  const [live, [read]] = await Promise.all([
    liveRunOf(q, sending.sessionId),
    q.select({ run: runs }).from(messages).innerJoin(runs, eq(runs.id, messages.runId)).where(eq(messages.id, id)),
  ]);
  return live?.pendingInputs.some((input) => input.id === id) ? live : read?.run;
}

/** The text counts as well as the key, since a client may send one key with all the requests of a run. */
export async function hasArrived(q: Queryable, sending: Sending): Promise<boolean> {
  if (await runSteeredBy(q, sending)) return true;
  const run = await runStartedBy(q, sending);
  if (!run) return false;
  const isIt = and(eq(messages.runId, run.id), eq(messages.role, "user"), eq(messages.content, sending.text));
  return (await q.$count(messages, isIt)) > 0;
}
