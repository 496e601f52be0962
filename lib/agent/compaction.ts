import { and, asc, desc, eq, inArray, isNotNull, lte } from "drizzle-orm";
import { db } from "@/db/client";
import { calls, messages } from "@/db/schema/sessions";
import type { ModelEndpoint } from "@/lib/model/types";
import { describeCall } from "@/lib/policy/describe";
import { usageOf } from "@/lib/protocol/usage";
import { runningCommandsOf } from "@/lib/runs/background";
import { withLease } from "@/lib/runs/lease";
import { inConversation, type MessageRow } from "@/lib/runs/messages";
import { emit } from "@/lib/runs/runs";
import { updateSession } from "@/lib/runs/sessions";
import { artifactsOf } from "@/lib/storage/artifacts";
import { describeJob } from "@/lib/tools/shell/background-report";
import { type Conversation, type Entry, historyOf, itemsOf, requestText } from "./prompt/conversation";
import { clip, historyTokens } from "./prompt/tokens";
import type { RunHandle } from "./run-handle";
import { summarise } from "./summarise";

/** Shares of the window. With the system prompt and tools, what is left after compaction stays under half. */
const SHARES = { after: 0.45, newest: 0.1, summary: 0.08, request: 0.04, list: 0.02 };
const PREAMBLE_SHARE = SHARES.summary + 2 * SHARES.request + 4 * SHARES.list;
/** Below this a part says too little to be worth its room. */
const FEWEST_TOKENS = 150;
const MOST_LISTED = 30;

interface Sizes {
  window: number;
  /** The request as it stands. */
  tokens: number;
  /** The system prompt and tools. */
  frameTokens: number;
  /** Set when a person asks, since the conversation may then be shorter than any summary of it. */
  onlyIfSmaller?: boolean;
}

/** Replaces older entries with a summary, for the model only. Null when it replaces nothing. */
export async function compact(
  handle: RunHandle,
  endpoint: ModelEndpoint,
  conversation: Conversation,
  { window, tokens, frameTokens, onlyIfSmaller }: Sizes,
): Promise<Conversation | null> {
  const room = window * (SHARES.after - PREAMBLE_SHARE) - frameTokens;
  const keptFrom = firstKept(conversation.entries, room, window * SHARES.newest, endpoint.seesImages);
  const older = conversation.entries.slice(0, keptFrom);
  const last = older.at(-1)?.message;
  if (!last) return null;

  const budget = (share: number): number => Math.max(window * share, FEWEST_TOKENS);
  const entries = conversation.entries.slice(keptFrom);
  const tokensWith = (summary: string): number =>
    frameTokens + historyTokens(historyOf({ summary, entries }, endpoint.seesImages));
  const isInVain = (summary: string): boolean => Boolean(onlyIfSmaller) && tokensWith(summary) >= tokens;
  if (onlyIfSmaller && isInVain(await composePreamble(last, "", budget))) return null;

  await withLease(handle.lease, async (held) => emit(held, "compaction.started", {}));
  const history = historyOf({ summary: conversation.summary, entries: older }, false);
  const written = await summarise(handle, endpoint, history, { window, summaryTokens: budget(SHARES.summary) });
  const summary = await composePreamble(last, written, budget);
  if (isInVain(summary)) return null;

  const after = tokensWith(summary);
  await withLease(handle.lease, async (held) => {
    await held.tx.update(messages).set({ summary }).where(eq(messages.id, last.id));
    if (!held.run.parentId) await updateSession(held.tx, held.session, { contextTokens: 0 });
    emit(held, "compaction.finished", { tokens_before: tokens, tokens_after: after });
    emit(held, "usage.updated", {
      usage: usageOf(held.run),
      context_tokens: after,
      context_window: endpoint.contextWindow,
    });
  });
  return { summary, entries };
}

/**
 * Keeps as many recent entries as fit in `room`, and the newest message even if it does not, unless that is a reply
 * whose results are themselves the trouble.
 */
function firstKept(entries: Entry[], room: number, roomForNewest: number, seesImages: boolean): number {
  let from = entries.length;
  let used = 0;
  for (const entry of entries.toReversed()) {
    used += historyTokens(itemsOf(entry, seesImages));
    const isNeeded = from === entries.length && (entry.message.role === "user" || used <= roomForNewest);
    if (used > room && !isNeeded) break;
    from--;
  }
  return from;
}

/** What must survive comes from the tables, word for word, and does not depend on the model's summary. */
async function composePreamble(
  through: MessageRow,
  summary: string,
  budget: (share: number) => number,
): Promise<string> {
  const { sessionId, taskId } = through;
  const isRequest = and(inConversation(sessionId, taskId), eq(messages.role, "user"), eq(messages.excluded, false));
  const requests = (order: typeof asc) =>
    db()
      .select()
      .from(messages)
      .where(and(isRequest, lte(messages.position, through.position)))
      .orderBy(order(messages.position))
      .limit(1);
  const ownMessages = db().select({ id: messages.id }).from(messages).where(inConversation(sessionId, taskId));
  const newestCalls = (condition: ReturnType<typeof and>, limit: number) =>
    db()
      .select()
      .from(calls)
      .where(and(eq(calls.sessionId, sessionId), inArray(calls.messageId, ownMessages), condition))
      .orderBy(desc(calls.position))
      .limit(limit);
  const [[first], [latest], [todos], shortened, artifacts, jobs] = await Promise.all([
    requests(asc),
    requests(desc),
    newestCalls(and(eq(calls.name, "todowrite"), eq(calls.status, "ok")), 1),
    newestCalls(isNotNull(calls.outputId), MOST_LISTED),
    artifactsOf(db(), sessionId),
    runningCommandsOf(db(), sessionId),
  ]);

  const outputLines = shortened.map(
    (call) => `- id=${call.outputId} ${describeCall({ tool: call.name, arguments: call.arguments }).slice(0, 60)}`,
  );
  const artifactLines = new Set(artifacts.map(({ filename, path }) => `- ${filename} (${path})`));
  const sections: [string, string | null | undefined, number][] = [
    ["The person's first request", first && requestText(first), SHARES.request],
    ["What has happened since", summary, SHARES.summary],
    [
      "Their latest request in that part",
      latest && latest.id !== first?.id ? requestText(latest) : null,
      SHARES.request,
    ],
    ["Todo list", todos?.output, SHARES.list],
    ["Background commands that were still running", jobs.map((job) => `- ${describeJob(job)}`).join("\n"), SHARES.list],
    ["Files already attached", [...artifactLines].join("\n"), SHARES.list],
    ["Stored outputs, newest first, for retrieve_output", outputLines.join("\n"), SHARES.list],
  ];
  return [
    "The earlier part of this conversation was summarised to make room. Carry on from it.",
    ...sections.flatMap(([title, text, share]) => (text ? `# ${title}\n${clip(text, budget(share))}` : [])),
  ].join("\n\n");
}
