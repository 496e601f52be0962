import { and, asc, eq, sql } from "drizzle-orm";
import { onlyRow } from "@/db/client";
import { prebuilt } from "@/db/prebuilt";
import { calls, messages, runs } from "@/db/schema/sessions";
import { countsOf, NO_USAGE, usageOf } from "@/lib/protocol/usage";
import { callLine } from "./call-line";
import { type CallResult, type CallRow, finishCall, updateCall } from "./calls";
import { placeOfMessages } from "./messages";
import { enqueueRun } from "./queue";
import { type HeldRun, holdRun, plusUsage, runIsLive, updateRun } from "./runs";

// A subagent is a run whose id is that of the `task` call which began it. It shares its parent's session, and so its
// workspace, mode and rules. A parent never ends before its subagents have.

const MOST_DENIALS_TOLD = 10;

export const isDelegated = ({ call }: { call: CallRow }): boolean => call.stage === "delegated";

/** The call stays running, with no worker, until its subagent ends. */
export async function beginTask(parent: HeldRun, call: CallRow): Promise<void> {
  const { tx, session } = parent;
  const { id: parentId, sessionId, userId, model, interactive, firstEventId } = parent.run;
  const inherited = { parentId, sessionId, userId, model, interactive, firstEventId };
  const values = { ...inherited, id: call.id, purpose: "turn", status: "running" } as const;
  const run = onlyRow(await tx.insert(runs).values(values).returning());
  await tx.insert(messages).values({ ...placeOfMessages(run), role: "user", content: String(call.arguments.prompt) });
  await updateCall(parent, call, { stage: "delegated" });
  await enqueueRun({ tx, session, run });
}

/** Gives the parent a subagent's result and its tokens, and wakes it. */
export async function returnToParent(child: HeldRun, parentId: string, result: CallResult): Promise<void> {
  const { tx, run } = child;
  const parent = await holdRun(tx, parentId);
  if (!parent) return;
  const call = onlyRow(await tx.select().from(calls).where(eq(calls.id, run.id)));
  await finishCall(parent, call, { ...result, output: result.output + (await denialsOf(child)) });
  await updateRun(parent, plusUsage(parent.run, usageOf(run)));
  await updateRun(child, countsOf(NO_USAGE));
  if (parent.run.status === "waiting") await enqueueRun(parent);
}

/** A subagent may pass over a denial and its comment, and the parent would then try the same thing itself. */
async function denialsOf({ tx, run }: HeldRun): Promise<string> {
  const denied = await tx
    .select({ name: calls.name, arguments: calls.arguments, output: calls.output })
    .from(calls)
    .where(and(eq(calls.runId, run.id), eq(calls.status, "denied")))
    .orderBy(asc(calls.position))
    .limit(MOST_DENIALS_TOLD);
  if (denied.length === 0) return "";
  // The first paragraph is the denial. What a staged command printed follows it.
  const lines = denied.map((call) => `- ${callLine(call)}: ${call.output?.split("\n\n")[0]}`);
  return `\n\n[From Holdpoint: these calls of the subagent were denied, which holds for you too.\n${lines.join("\n")}]`;
}

const lockLiveTasks = prebuilt((q) =>
  q
    .select()
    .from(runs)
    .where(and(eq(runs.sessionId, sql.placeholder("sessionId")), eq(runs.parentId, sql.placeholder("id")), runIsLive))
    .for("no key update"),
);

export async function holdLiveTasks({ tx, session, run }: HeldRun): Promise<HeldRun[]> {
  const rows = await lockLiveTasks(tx, { sessionId: session.id, id: run.id });
  return rows.map((child) => ({ tx, session, run: child }));
}

/** For a card, which shows in the parent's chat. */
export async function describeTask({ tx, run }: HeldRun): Promise<{ id: string; description: string } | undefined> {
  if (!run.parentId) return undefined;
  const call = onlyRow(await tx.select({ args: calls.arguments }).from(calls).where(eq(calls.id, run.id)));
  return { id: run.id, description: String(call.args.description) };
}
