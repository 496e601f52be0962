import { and, desc, eq } from "drizzle-orm";
import { calls, messages } from "@/db/schema/sessions";
import type { Tx } from "@/db/transaction";
import type { Workspace } from "@/lib/files/workspace";
import type { CallStatus } from "@/lib/protocol/events";
import { emit, type HeldRun } from "./runs";
import { updateSession } from "./sessions";

// A workspace's setup is a shell call that Holdpoint raises. So it is judged, shown, stopped and kept from running
// twice by the same code as any other.

const TIMEOUT_SECONDS = 30 * 60;

const FAILURES: Partial<Record<CallStatus, string>> = {
  error: "failed",
  denied: "was denied",
  interrupted: "was cut short, and is not run again",
  cancelled: "was stopped",
};

export function isSetup({ name, raisedBy }: { name: string; raisedBy: string | null }): boolean {
  return name === "shell" && raisedBy !== null;
}

/** Raises the workspace's setup command, on account of the run's message. */
export async function raiseSetup(held: HeldRun, setup: NonNullable<Workspace["setup"]>): Promise<void> {
  const { tx, run, session } = held;
  await updateSession(tx, session, { setupDue: false });
  const [message] = await tx
    .select({ id: messages.id })
    .from(messages)
    .where(eq(messages.runId, run.id))
    .orderBy(desc(messages.position))
    .limit(1);
  if (!message) return;
  const ids = { sessionId: session.id, runId: run.id, userId: run.userId, messageId: message.id, raisedBy: message.id };
  await tx
    .insert(calls)
    .values({ ...ids, name: "shell", arguments: { command: setup.command, timeout: TIMEOUT_SECONDS } });
  emit(held, "notice", { level: "info", text: `"${setup.workspaceName}" has a setup command, which comes first.` });
}

export function reportSetup(held: HeldRun, status: CallStatus): void {
  const failure = FAILURES[status];
  if (failure)
    emit(held, "notice", { level: "warning", text: `The setup command ${failure}. The workspace may not be ready.` });
}

/** Whether a turn that is taken back takes its setup with it: one that did not succeed, or whose files are restored. */
export async function losesSetup(tx: Tx, runId: string, restoresFiles: boolean): Promise<boolean> {
  const [setup] = await tx
    .select({ status: calls.status })
    .from(calls)
    .where(and(eq(calls.runId, runId), eq(calls.name, "shell"), eq(calls.raisedBy, calls.messageId)));
  return setup !== undefined && (restoresFiles || setup.status !== "ok");
}
