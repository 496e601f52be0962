import { eq } from "drizzle-orm";
import { db } from "@/db/client";
import { messages } from "@/db/schema/sessions";
import { ModelError } from "@/lib/model/errors";
import type { ModelEndpoint, ModelImage, ModelRequest } from "@/lib/model/types";
import { resolveModel } from "@/lib/providers/models";
import { withLease } from "@/lib/runs/lease";
import { emit, type RunRow, updateRun } from "@/lib/runs/runs";
import { raiseSetup } from "@/lib/runs/setup";
import { placeUploads } from "@/lib/storage/uploads";
import { offeredMcp } from "@/lib/tools/mcp";
import { describeTool, offeredBuiltIns } from "@/lib/tools/registry";
import { prepareWorkspace } from "@/lib/workspaces/workspaces";
import { checkBudgets } from "./budget";
import { compact } from "./compaction";
import { type Conversation, type Entry, historyOf, itemsOf, loadConversation } from "./prompt/conversation";
import { describeMemory } from "./prompt/memory";
import { lastingPrompt, systemPrompt } from "./prompt/system-prompt";
import { historyTokens, requestTokens } from "./prompt/tokens";
import { nameRefusedTool } from "./refused-tool";
import { streamReply } from "./reply";
import { RunFailure, type RunHandle, type RunState } from "./run-handle";
import { skillsOfRun } from "./skills";
import { mayUse } from "./subagents";
import { nameSession } from "./title";
import { ContextWindow } from "./window";

const MOST_COMPACTIONS = 3;

/** True for a run that a person started only to compact. It takes further steps only if it is steered. */
export function isCompactingByHand(run: RunRow): boolean {
  return run.purpose === "compaction" && run.steps === 0;
}

/** Plan mode would deny it, so it waits for the first turn in another mode. */
export function isTimeForSetup({ session, run, policy }: RunState): boolean {
  const beginsTurn = run.purpose === "turn" && run.steps === 0 && !run.parentId;
  return session.setupDue && session.workspaceId !== null && beginsTurn && policy.mode !== "plan";
}

/** One request to the model, with whatever compaction it takes to fit. */
export async function takeStep(handle: RunHandle, state: RunState): Promise<void> {
  const { session, run, workspace } = state;
  const [endpoint, mcp, memory, conversation] = await Promise.all([
    resolveModel(db(), run.model),
    offeredMcp(db(), state),
    describeMemory(state),
    loadConversation(run),
    prepareWorkspace(workspace, handle.cancel.signal),
  ]);
  await checkBudgets(handle, state, endpoint);
  await placeAttachments(handle, state, conversation);
  const { setup } = workspace;
  if (setup && isTimeForSetup(state)) return withLease(handle.lease, (held) => raiseSetup(held, setup));
  run.systemPrompt ??= await lastingPrompt(state, await skillsOfRun(handle, state));
  const frame: ModelRequest = {
    system: systemPrompt(run.systemPrompt, memory, mcp.notes, state.policy.mode),
    tools: [...offeredBuiltIns(state), ...mcp.tools].filter(({ name }) => mayUse(run, name)).map(describeTool),
    effort: session.effort,
    cacheKey: session.id,
    history: [],
  };
  const window = new ContextWindow(endpoint, handle.cancel.signal);
  await window.askServer();
  if (isCompactingByHand(run)) return compactByHand(handle, window.endpoint, frame, conversation);
  await askWithinWindow(handle, state, window, frame, conversation);
  if (session.titleIsDraft && run.steps === 0 && !run.parentId && !endpoint.scripted)
    void nameSession(handle, session, endpoint, conversation);
}

async function askWithinWindow(
  handle: RunHandle,
  state: RunState,
  window: ContextWindow,
  frame: ModelRequest,
  loaded: Conversation,
): Promise<void> {
  const frameTokens = requestTokens(frame);
  let conversation = loaded;
  const request = (): ModelRequest => ({ ...frame, history: historyOf(conversation, window.endpoint.seesImages) });
  const shrink = async (size: number, tokens: number): Promise<boolean> => {
    const smaller = await compact(handle, window.endpoint, conversation, { window: size, tokens, frameTokens });
    conversation = smaller ?? conversation;
    return smaller !== null;
  };

  const full = window.roomForPrompt;
  const estimate = requestTokens(request());
  const tokens = Math.max(estimate, state.run.parentId ? 0 : state.session.contextTokens + unseenTokens(loaded));
  if (window.isCramped(frameTokens)) {
    if (tokens > window.size) throw window.tooSmall();
  } else {
    await refuseOversized(handle, loaded, (size) => size > full - Math.min(frameTokens, full / 2));
    // Where the provider counts more than we do, the window is that much smaller in our own units.
    if (tokens > full) await shrink((window.size * estimate) / tokens, tokens);
  }

  for (let compactions = 0; ; compactions++) {
    try {
      return await streamReply(handle, state, window, request());
    } catch (error) {
      if (!(error instanceof ModelError) || error.code !== "context_full")
        throw await nameRefusedTool(error, window.endpoint, frame, handle);
      await window.askServer();
      if (window.isCramped(frameTokens)) throw window.tooSmall();
      // The real window is evidently no larger than this request.
      const refused = requestTokens(request());
      if (compactions < MOST_COMPACTIONS && (await shrink(Math.min(refused, window.size), refused))) continue;
      const largest = Math.max(...unanswered(conversation).map(sizeOf));
      await refuseOversized(handle, conversation, (size) => size === largest && size > frameTokens / 2);
      throw error;
    }
  }
}

const sizeOf = (entry: Entry): number => historyTokens(itemsOf(entry, false));

function unanswered({ entries }: Conversation): Entry[] {
  return entries.slice(entries.findLastIndex(({ message }) => message.role === "assistant") + 1);
}

/** What has been added since the provider last counted: the last calls' results, and new messages. */
function unseenTokens({ entries }: Conversation): number {
  const lastReply = entries.findLastIndex(({ message }) => message.role === "assistant");
  const items = entries.slice(Math.max(lastReply, 0)).flatMap((entry) => itemsOf(entry, false));
  return historyTokens(items.filter(({ role }) => role !== "assistant"));
}

/** Takes a message that can never fit out of the model's history, so that the session's next turn works. */
async function refuseOversized(
  handle: RunHandle,
  conversation: Conversation,
  isTooLarge: (tokens: number) => boolean,
): Promise<void> {
  const oversized = unanswered(conversation).filter((entry) => isTooLarge(sizeOf(entry)));
  if (oversized.length === 0) return;
  await withLease(handle.lease, async ({ tx }) => {
    for (const { message } of oversized)
      await tx.update(messages).set({ excluded: true }).where(eq(messages.id, message.id));
  });
  throw new RunFailure(
    "message_too_large",
    `That message (about ${Math.max(...oversized.map(sizeOf)).toLocaleString("en")} tokens) is too large for this ` +
      "model's context window, so the model has not read it. Shorten it, or attach it as a file.",
  );
}

async function compactByHand(
  handle: RunHandle,
  endpoint: ModelEndpoint,
  frame: ModelRequest,
  conversation: Conversation,
): Promise<void> {
  const tokens = requestTokens({ ...frame, history: historyOf(conversation, endpoint.seesImages) });
  const window = Math.min(tokens, endpoint.contextWindow);
  const sizes = { window, tokens, frameTokens: requestTokens(frame), onlyIfSmaller: true };
  const smaller = await compact(handle, endpoint, conversation, sizes);
  await withLease(handle.lease, async (held) => {
    if (!smaller)
      emit(held, "notice", { level: "info", text: "There is nothing to compact yet: a summary would be no shorter." });
    await updateRun(held, { steps: 1, output: "" });
  });
}

async function placeAttachments(handle: RunHandle, { workspace }: RunState, { entries }: Conversation): Promise<void> {
  for (const { message } of entries) {
    if (message.attachments.length === 0 || message.images) continue;
    // Marked even when placing fails, or one lost upload would fail every later turn.
    let images: ModelImage[] = [];
    try {
      images = await placeUploads(workspace, message.attachments);
    } finally {
      await withLease(handle.lease, ({ tx }) => tx.update(messages).set({ images }).where(eq(messages.id, message.id)));
    }
    message.images = images;
  }
}
