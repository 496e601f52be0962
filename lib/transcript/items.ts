import type { ApprovalOutcome, ApprovalRequest, QuestionRequest, QuestionResponse } from "@/lib/protocol/approvals";
import type { CallArguments, Person } from "@/lib/protocol/common";
import type { Artifact, Attachment, CallDetails, CallStatus, EventPayload } from "@/lib/protocol/events";

interface Placed {
  key: string;
  runId: string | null;
  /** The event that first put the item in the transcript. */
  eventId: number;
}

export interface UserItem extends Placed {
  kind: "user";
  text: string;
  attachments: Attachment[];
  /** Sent during a run, and not to start one. */
  steering: boolean;
}

export interface AssistantItem extends Placed {
  kind: "assistant";
  text: string;
  reasoning: string;
  status: "streaming" | "complete" | "interrupted";
}

type Lapse = { status: "expired" | "cancelled" };

export interface ApprovalState {
  request: ApprovalRequest;
  agreed: Person[];
  outcome: ApprovalOutcome | null;
}

export interface QuestionState {
  request: QuestionRequest;
  outcome: Lapse | { status: "answered"; response: QuestionResponse } | null;
}

export interface CallItem extends Placed {
  kind: "call";
  name: string;
  arguments: CallArguments;
  status: "waiting" | "running" | CallStatus;
  /** What has streamed so far; once the call ends, what the model read. */
  output: string;
  durationMs: number | null;
  details: CallDetails;
  allowedBy: EventPayload<"tool.started">["allowed_by"] | null;
  /** A call is asked about again when its file or the rules change while it waits. */
  approvals: ApprovalState[];
  question: QuestionState | null;
  /** For `task`, the subagent's transcript. */
  steps: Item[];
}

export interface ArtifactItem extends Placed {
  kind: "artifact";
  artifact: Artifact;
}

export interface ChangesItem extends Placed {
  kind: "changes";
  count: number;
  /** How many more changed, and cannot be restored. */
  notKept: number;
}

export interface MarkerItem extends Placed {
  kind: "marker";
  topic: "setting" | "compaction" | "job" | "stop" | "restart" | EventPayload<"notice">["level"];
  text: string;
  /** The id of the person who stopped the run. */
  by?: string;
  outputId?: string;
}

export interface FailureItem extends Placed {
  kind: "failure";
  error: string;
  code: string;
}

export type Item = UserItem | AssistantItem | CallItem | ArtifactItem | ChangesItem | MarkerItem | FailureItem;

export function waitsForPerson(item: Item): item is CallItem {
  return item.kind === "call" && [...item.approvals, item.question].some((gate) => gate && !gate.outcome);
}

export function openApprovalOf(item: Item): ApprovalRequest | undefined {
  return item.kind === "call" ? item.approvals.find(({ outcome }) => !outcome)?.request : undefined;
}

export function openQuestion(items: Item[]): QuestionRequest | undefined {
  return items.filter(waitsForPerson).find(({ question }) => question)?.question?.request;
}

export function startsTurn(item: Item): item is UserItem {
  return item.kind === "user" && !item.steering;
}

/** What a retry or an undo would remove. A compaction that was steered is a turn too. */
export function lastTurn(items: Item[]): Item[] {
  const newest = items.findLast(({ kind }) => kind === "user");
  return newest ? items.filter(({ runId }) => runId === newest.runId) : [];
}

/** The last item of each run. A marker may come after a later run has begun, as when a background job ends. */
export function endsOfTurns(items: Item[]): Item[] {
  const said = items.filter(({ kind, runId }) => runId && kind !== "marker");
  const ends = new Map(said.map((item) => [item.runId, item]));
  items.forEach((item, place) => {
    if (ends.has(item.runId) && ends.get(item.runId) === items[place - 1]) ends.set(item.runId, item);
  });
  return [...ends.values()];
}
