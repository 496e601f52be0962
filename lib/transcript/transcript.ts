import { NO_SPENDING, type Spending } from "@/lib/protocol/cost";
import type { Artifact, SessionEvent } from "@/lib/protocol/events";
import { changedCall } from "./calls";
import { type AssistantItem, type Item, startsTurn, type UserItem } from "./items";
import { markerFor } from "./words";

export interface Transcript {
  lastEventId: number;
  items: Item[];
  /** `items` is only the end of the session. */
  hasEarlier: boolean;
  /** Where `items` begins within a long turn: what the person said before that, and the turn's todo list. */
  opening: Item[];
  run: { id: string; tokens: number; queued: boolean } | null;
  /** Steering that the model has yet to read. */
  unread: UserItem[];
  artifacts: { runId: string | null; artifact: Artifact }[];
  compacting: boolean;
  /** Spent by runs that have ended. Undoing a turn gives none back. */
  tokens: number;
  spending: Spending;
  context: { tokens: number; window: number } | null;
}

export const EMPTY_TRANSCRIPT: Transcript = {
  lastEventId: 0,
  items: [],
  hasEarlier: false,
  opening: [],
  run: null,
  unread: [],
  artifacts: [],
  compacting: false,
  tokens: 0,
  spending: NO_SPENDING,
  context: null,
};

type Facts = Omit<Transcript, "items">;

function placeOf(event: SessionEvent, key = `event-${event.id}`): Pick<Item, "key" | "runId" | "eventId"> {
  return { key, runId: event.data.run_id, eventId: event.id };
}

function messageOf(items: Map<string, Item>, event: SessionEvent & { data: { message_id: string } }): AssistantItem {
  const known = items.get(event.data.message_id);
  if (known?.kind === "assistant") return known;
  return { kind: "assistant", ...placeOf(event, event.data.message_id), text: "", reasoning: "", status: "streaming" };
}

function steeringOf(event: SessionEvent & { data: { input_id: string; text: string } }): UserItem {
  const { input_id, text } = event.data;
  return { kind: "user", ...placeOf(event, input_id), text, attachments: [], steering: true };
}

function changedItem(items: Map<string, Item>, event: SessionEvent): Item | undefined {
  switch (event.type) {
    case "run.started": {
      const { input, attachments, purpose } = event.data;
      if (purpose === "compaction") return undefined;
      return { kind: "user", ...placeOf(event), text: input, attachments, steering: false };
    }
    case "input.injected":
      return steeringOf(event);
    case "message.delta": {
      const message = messageOf(items, event);
      return { ...message, text: message.text + event.data.text };
    }
    case "reasoning.delta": {
      const message = messageOf(items, event);
      return { ...message, reasoning: message.reasoning + event.data.text };
    }
    case "reasoning.completed":
      return { ...messageOf(items, event), reasoning: event.data.text };
    case "message.completed": {
      const { text, interrupted } = event.data;
      return { ...messageOf(items, event), text, status: interrupted ? "interrupted" : "complete" };
    }
    case "artifact.created":
      return { kind: "artifact", ...placeOf(event), artifact: event.data };
    case "files.changed":
      return { kind: "changes", ...placeOf(event), count: event.data.count, notKept: event.data.not_kept ?? 0 };
    case "run.failed":
      return { kind: "failure", ...placeOf(event), error: event.data.error, code: event.data.code };
    default: {
      const marker = markerFor(event);
      return marker ? { kind: "marker", ...placeOf(event), ...marker } : changedCall(items, event);
    }
  }
}

/** A subagent's event changes its transcript. A call that was asked about stands in the parent's too, for its card. */
function changedByTask(items: Map<string, Item>, event: SessionEvent & { type: "task.event" }): Item[] {
  const { task_id, type, data, at, run_id } = event.data;
  const task = items.get(task_id);
  if (task?.kind !== "call") return [];
  const inner = { id: event.id, type, data: { ...data, at, run_id } } as SessionEvent;
  const steps = new Map(task.steps.map((step) => [step.key, step]));
  const step = changedItem(steps, inner);
  if (!step) return [];
  const asked = items.has(step.key) ? changedCall(items, inner) : undefined;
  return [{ ...task, steps: [...steps.set(step.key, step).values()] }, ...(asked ? [asked] : [])];
}

function changedFacts(
  { run, unread, artifacts, opening, tokens, context }: Facts,
  event: SessionEvent,
): Partial<Facts> {
  switch (event.type) {
    case "run.started":
      return { run: event.data.run_id ? { id: event.data.run_id, tokens: 0, queued: false } : null };
    case "run.queued":
    case "run.dequeued":
      return { run: run && { ...run, queued: event.type === "run.queued" } };
    case "usage.updated":
      return {
        run: run && { ...run, tokens: event.data.usage.total_tokens },
        context: { tokens: event.data.context_tokens, window: event.data.context_window },
      };
    case "cost.updated":
      return { spending: { cost: event.data.cost, unpriced_tokens: event.data.unpriced_tokens } };
    case "input.queued":
      return { unread: [...unread, steeringOf(event)] };
    case "input.injected":
      return { unread: unread.filter(({ key }) => key !== event.data.input_id) };
    case "artifact.created":
      return { artifacts: [...artifacts, { runId: event.data.run_id, artifact: event.data }] };
    case "compaction.started":
      return { compacting: true };
    case "compaction.finished":
      return { compacting: false, context: context && { ...context, tokens: event.data.tokens_after } };
    case "turn.removed": {
      const stays = ({ runId }: { runId: string | null }): boolean => runId !== event.data.removed_run_id;
      return { artifacts: artifacts.filter(stays), unread: unread.filter(stays), opening: opening.filter(stays) };
    }
    case "run.completed":
    case "run.failed":
    case "run.stopped":
      return { run: null, compacting: false, tokens: tokens + event.data.usage.total_tokens };
    default:
      return {};
  }
}

/**
 * The one reducer behind first paint, live updates and export. Events already seen and unknown types change nothing,
 * and an item that no event touches keeps its identity, so that its row need not render again.
 */
export function applyEvents(transcript: Transcript, events: Iterable<SessionEvent>): Transcript {
  const items = new Map(transcript.items.map((item) => [item.key, item]));
  const facts: Facts = { ...transcript };
  for (const event of events) {
    if (event.id <= facts.lastEventId) continue;
    Object.assign(facts, changedFacts(facts, event), { lastEventId: event.id });
    for (const item of event.type === "task.event" ? changedByTask(items, event) : [changedItem(items, event)])
      if (item) items.set(item.key, item);
    if (event.type !== "turn.removed") continue;
    for (const { key, runId } of items.values()) if (runId === event.data.removed_run_id) items.delete(key);
  }
  return { ...facts, items: [...items.values()] };
}

export type TranscriptPage = Pick<Transcript, "items" | "hasEarlier" | "opening">;

/** At least `count` items from the end, in whole turns: later events only ever change the last turn. */
export function tailOf(items: Item[], count: number): Omit<TranscriptPage, "opening"> {
  const start = items.findLastIndex((item, index) => index <= items.length - count && startsTurn(item));
  return start > 0 ? { items: items.slice(start), hasEarlier: true } : { items, hasEarlier: false };
}
