import { and, eq, sql } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { runs, sessions } from "@/db/schema/sessions";
import type { Tx } from "@/db/transaction";
import { appendEvent } from "@/lib/events/append";
import type { Usage } from "@/lib/protocol/common";
import type { EventPayload, EventType } from "@/lib/protocol/events";
import type { SessionRow } from "./sessions";

export type RunRow = typeof runs.$inferSelect;

/** A run and its session, both locked by `tx`. Functions that change the rows keep these copies current. */
export interface HeldRun {
  tx: Tx;
  session: SessionRow;
  run: RunRow;
}

/** Written out, so that a prepared statement can still use the partial index. */
export const runIsLive = sql`${runs.status} in ('running', 'waiting')`;

export function isLive(run: RunRow): boolean {
  return run.status === "running" || run.status === "waiting";
}

/** Locks the session and then the run; null when they have been deleted. */
export async function holdRun(tx: Tx, runId: string): Promise<HeldRun | null> {
  const [rows] = await tx
    .select({ session: sessions, run: runs })
    .from(sessions)
    .innerJoin(runs, eq(runs.sessionId, sessions.id))
    .where(eq(runs.id, runId))
    .for("no key update");
  return rows ? { tx, ...rows } : null;
}

export async function liveRunOf(q: Queryable, sessionId: string): Promise<RunRow | undefined> {
  const [run] = await q
    .select()
    .from(runs)
    .where(and(eq(runs.sessionId, sessionId), runIsLive));
  return run;
}

export async function updateRun({ tx, run }: HeldRun, changes: Partial<RunRow>): Promise<void> {
  await tx.update(runs).set(changes).where(eq(runs.id, run.id));
  Object.assign(run, changes);
}

export function emit<T extends EventType>({ tx, run }: HeldRun, type: T, payload: EventPayload<T>): void {
  appendEvent(tx, { sessionId: run.sessionId, runId: run.id }, type, payload);
}

export function usageOf({ inputTokens, outputTokens }: Pick<RunRow, "inputTokens" | "outputTokens">): Usage {
  return { input_tokens: inputTokens, output_tokens: outputTokens, total_tokens: inputTokens + outputTokens };
}

/** The run's token counts with one more request added. */
export function plusUsage(run: RunRow, usage: Usage): Pick<RunRow, "inputTokens" | "outputTokens"> {
  return {
    inputTokens: run.inputTokens + usage.input_tokens,
    outputTokens: run.outputTokens + usage.output_tokens,
  };
}
