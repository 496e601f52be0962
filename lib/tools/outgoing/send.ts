import { readFile } from "node:fs/promises";
import { STATUS_CODES } from "node:http";
import { and, eq, ne } from "drizzle-orm";
import { db, retryWhileDatabaseDown } from "@/db/client";
import { calls } from "@/db/schema/sessions";
import { usableConnections } from "@/lib/connections/connections";
import { readPushReport } from "@/lib/connections/git/receive-pack";
import { credentialFor } from "@/lib/connections/http/access";
import { OutcomeUnknown, STOPPED_WAITING } from "@/lib/connections/http/ask";
import { causeOf, NotSent } from "@/lib/connections/http/dial";
import { loadRequest, storeAnswerHead } from "@/lib/connections/http/stored-request";
import { type Answer, send } from "@/lib/connections/http/upstream";
import { connectionFor } from "@/lib/policy/outgoing/paths";
import { LIMITS } from "@/lib/protocol/common";
import { pushArgumentsSchema, requestArgumentsSchema } from "@/lib/protocol/outgoing";
import { openOutput, outputPath } from "@/lib/storage/outputs";
import { shortenStoredOutput } from "@/lib/tools/shorten";
import { defineTool, type ToolContext, type ToolResult } from "@/lib/tools/tool";

/** Below the size at which a stored output loses its middle. */
const MAX_KEPT_BYTES = LIMITS.storedOutputBytes - 1024 * 1024;
const MAX_REPORT_BYTES = 1024 * 1024;

/** The command that still waits for the answer, and gets it as it arrives. */
export interface Listener {
  write(chunk: Buffer): Promise<void>;
  /** False if the command left before it had all of it. */
  end(): boolean;
  abort(): void;
}

export interface Sending extends Pick<ToolContext, "callId" | "sessionId" | "userId" | "settings" | "cancel"> {
  tool: "request" | "push";
  connection: string;
  listenerFor?(answer: Answer): Listener | null;
}

export interface Sent extends ToolResult {
  /** It certainly never left, so sending it another time is safe. */
  unsent?: true;
}

async function dispatch(sending: Sending): Promise<Answer> {
  const { userId, cancel } = sending;
  const request = await loadRequest(sending);
  const credential = await retryWhileDatabaseDown(async () => {
    const [usable, givenUp] = await Promise.all([
      usableConnections(db(), userId),
      db().$count(calls, and(eq(calls.id, sending.callId), ne(calls.status, "running"))),
    ]);
    // A process that was frozen finds here that another has taken over the run.
    if (givenUp) throw new NotSent("Its call had been given up.");
    const connection = connectionFor(usable, request.url);
    if (connection?.name === sending.connection) return credentialFor(db(), connection, userId);
    throw new NotSent(`The connection ${sending.connection} has been removed, changed or closed to this person.`);
  });
  return send(request, credential, cancel.signal);
}

/** Stores the answer as the call's output. Gives its size, and whether a command got all of it. */
async function receive(answer: Answer, sending: Sending): Promise<{ size: number; delivered: boolean }> {
  const listener = sending.listenerFor?.(answer);
  if (!listener) answer.upgraded?.destroy();
  let size = 0;
  try {
    const stored = await openOutput(sending.sessionId, sending.callId);
    try {
      for await (const chunk of answer.body) {
        size += chunk.length;
        if (size > MAX_KEPT_BYTES && !listener) break;
        await Promise.all([stored.write(chunk), listener?.write(chunk)]);
      }
    } finally {
      await stored.close();
    }
    if (size <= MAX_KEPT_BYTES && !answer.upgraded) await storeAnswerHead(sending, answer);
  } catch (error) {
    listener?.abort();
    throw error;
  }
  return { size, delivered: listener?.end() ?? false };
}

/** The command has printed that it was not sent, and git that it failed. */
const SENT_LATE = "Holdpoint has now sent it.";
const GATEWAY_GAVE_UP = "The system behind it may still have done the work, so check before you repeat it.";

/** Sends a stored request whose call has been marked started. Nothing here tries a second time. */
export async function sendStored(sending: Sending): Promise<Sent> {
  let said: string | undefined;
  try {
    const answer = await dispatch(sending);
    said = `The server answered ${answer.status} ${STATUS_CODES[answer.status] ?? ""}`.trim();
    const { size, delivered } = await receive(answer, sending);
    if (sending.tool === "push" && answer.status === 200 && size <= MAX_REPORT_BYTES) {
      const { accepted, text } = readPushReport(await readFile(outputPath(sending.sessionId, sending.callId)));
      return { output: delivered ? text : `${SENT_LATE} ${text}`, failed: !accepted };
    }
    const failed = answer.status >= 400;
    const details = size > 0 ? { output_id: sending.callId } : {};
    const doubt = answer.status === 502 || answer.status === 504 ? ` ${GATEWAY_GAVE_UP}` : "";
    if (delivered) return { output: `${said}.${doubt}`, failed, details };
    const { output } = await shortenStoredOutput(sending, sending.callId);
    return { output: `${SENT_LATE} ${said}.${doubt}\n${output}`.trim(), failed, details };
  } catch (error) {
    if (error instanceof NotSent) return { output: `It was not sent. ${error.message}`, failed: true, unsent: true };
    const cause = sending.cancel.reason ? STOPPED_WAITING : causeOf(error);
    // Git answers 200 to any push, and says only in the body whether it took it.
    if (!said || sending.tool === "push")
      return { output: new OutcomeUnknown(cause).message, failed: true, details: { outcome_unknown: true } };
    return { output: `${said}, but the rest of its answer was lost: ${cause}. It was not sent again.`, failed: true };
  }
}

/** Neither is offered to the model. Holdpoint raises them for what a command sends, so that it passes the same gate. */
export const requestTool = defineTool({
  name: "request",
  description: "Send a stored request.",
  schema: requestArgumentsSchema,
  run: ({ connection }, context) => sendStored({ ...context, tool: "request", connection }),
});

export const pushTool = defineTool({
  name: "push",
  description: "Send a stored push.",
  schema: pushArgumentsSchema,
  run: ({ connection }, context) => sendStored({ ...context, tool: "push", connection }),
});
