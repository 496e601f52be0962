import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, primaryKey, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, json, money, primaryId, text, time, tokenCounts } from "@/db/columns";
import type { ApprovalRequest, Decision, QuestionRequest, QuestionResponse } from "@/lib/protocol/approvals";
import type { CallArguments, Effort, Mode, Person } from "@/lib/protocol/common";
import type { Attachment, CallDetails, CallStatus, EventType } from "@/lib/protocol/events";
import type { SentBy } from "@/lib/protocol/outgoing";
import type { RuleAction } from "@/lib/protocol/rules";
import type { RunStatus } from "@/lib/protocol/sessions";
import { users } from "./accounts";
import { workspaces } from "./workspaces";

type Image = { mediaType: string; base64: string };

/** A call that has run, and whose change set is on disk. */
interface Staged {
  /** What it gets as its result if the changes land. */
  result: { status: CallStatus; output: string; details?: CallDetails };
  /** Paths that were asked about before it ran. */
  approved: string[];
  /** How long it ran, which leaves out the wait for a person. */
  ranMs: number;
  /** Tells the model who let held changes land. */
  note?: string;
}

type GateStatus = "open" | "decided" | "expired" | "cancelled";

const counter = () => integer().notNull().default(0);
const flag = () => boolean().notNull().default(false);
const position = () => bigint({ mode: "number" }).notNull().generatedByDefaultAsIdentity();
const ownerId = () =>
  uuid()
    .notNull()
    .references(() => users.id);
const sessionId = () =>
  uuid()
    .notNull()
    .references(() => sessions.id, { onDelete: "cascade" });
const runId = () =>
  uuid()
    .notNull()
    .references(() => runs.id, { onDelete: "cascade" });

export const sessions = holdpoint.table(
  "sessions",
  {
    id: primaryId(),
    userId: ownerId(),
    workspaceId: uuid().references(() => workspaces.id),
    /** The schedule that began it, which may be gone. A foreign key would take locks in the wrong order. */
    scheduleId: uuid(),
    /** What the session's clone starts from. Null is the repository's default branch. */
    branch: text(),
    title: text(),
    /** The title is only the start of the first message, until the model has written a better one. */
    titleIsDraft: flag(),
    instructions: text(),
    mode: text().$type<Mode>().notNull(),
    model: text(),
    reasoning: text().$type<"shown" | "hidden">().notNull().default("shown"),
    effort: text().$type<Effort>(),
    shared: flag(),
    /** Its files are new, so the workspace's setup command has yet to be raised. */
    setupDue: boolean().notNull().default(true),
    /** Hosts that a person let through for the next command. */
    grantedHosts: json<string[]>().notNull().default([]),
    /** The size of the last request and its reply, as the provider counted them. */
    contextTokens: counter(),
    /** The last request by its server's count and by ours, which shows a server that drops what does not fit. */
    lastPrompt: json<{ model: string; counted: number; estimated: number }>(),
    /** Names what the owner was last told about the model's window, so that it is not said at every step. */
    windowWarning: text(),
    /** Of its requests to models with a price. Null until there has been one. */
    cost: money(),
    unpricedTokens: bigint({ mode: "number" }).notNull().default(0),
    /** Names what the owner was last told about a budget. */
    budgetWarning: text(),
    /** For the model: what this session did not get from the one that it was forked from. */
    forkNote: text(),
    lastEventId: counter(),
    /** Lets a batch of live events be sent again, after a lost connection, without doubling. */
    lastBatchId: uuid(),
    createdAt: createdAt(),
    updatedAt: createdAt(),
  },
  (table) => [
    index().on(table.userId, table.createdAt, table.id),
    index().on(table.userId, table.updatedAt, table.id),
    index("sessions_shared_index").on(table.createdAt, table.id).where(sql`shared`),
    index().on(table.workspaceId),
  ],
);

export const runs = holdpoint.table(
  "runs",
  {
    id: primaryId(),
    sessionId: sessionId(),
    userId: ownerId(),
    purpose: text().$type<"turn" | "compaction">().notNull(),
    /** Set on a subagent's run: the turn that it works for. */
    parentId: uuid(),
    /** `running` with no lease owner is the job queue. */
    status: text().$type<RunStatus>().notNull(),
    queued: flag(),
    /** It came with a fork, and took place in another session. */
    copied: flag(),
    model: text().notNull(),
    interactive: boolean().notNull(),
    idempotencyKey: text(),
    firstEventId: integer().notNull(),
    steps: counter(),
    ...tokenCounts(),
    /** Steering that the model has not read yet. */
    pendingInputs: json<{ id: string; text: string }[]>().notNull().default([]),
    /** Set once the model has answered without calling a tool. */
    output: text(),
    /** As its first step had it, so that prompt caches hit. Null once the run has ended. */
    systemPrompt: text(),
    stoppedBy: json<Person>(),
    failureCode: text(),
    leaseOwner: uuid(),
    leaseEpoch: counter(),
    /** Its last worker went away, and no other has resumed it yet. */
    interrupted: flag(),
    /** Times that work was cut short since a call last finished. */
    interruptions: counter(),
    /** When streamed pieces were last made redundant by their whole; null once they are pruned. */
    prunableSince: time(),
    createdAt: createdAt(),
    endedAt: time(),
  },
  (table) => [
    uniqueIndex("runs_one_live_per_session")
      .on(table.sessionId)
      .where(sql`status in ('running', 'waiting') and parent_id is null`),
    uniqueIndex("runs_idempotency").on(table.sessionId, table.idempotencyKey),
    index("runs_running").on(table.userId).where(sql`status = 'running'`),
    index("runs_prunable").on(table.prunableSince).where(sql`prunable_since is not null`),
    index().on(table.createdAt),
  ],
);

export const messages = holdpoint.table(
  "messages",
  {
    id: primaryId(),
    position: position(),
    sessionId: sessionId(),
    runId: runId(),
    /** Set where it belongs to a subagent of that run, whose conversation is its own. */
    taskId: uuid(),
    role: text().$type<"user" | "assistant">().notNull(),
    content: text().notNull(),
    attachments: json<Attachment[]>().notNull().default([]),
    /** Null until the attachments have been put in the workspace. */
    images: json<Image[]>(),
    providerState: json<unknown>(),
    /** What Holdpoint told the model after this message and its calls' results. People do not see it. */
    note: text(),
    /** Too large for the model: people see it, and the model does not. */
    excluded: flag(),
    /** Stands for this message and all before it. Undoing the message undoes the compaction. */
    summary: text(),
    createdAt: createdAt(),
  },
  (table) => [
    index().on(table.sessionId, table.position),
    index("messages_summaries").on(table.sessionId, table.position).where(sql`summary is not null`),
    index().on(table.runId),
  ],
);

export const calls = holdpoint.table(
  "calls",
  {
    id: primaryId(),
    position: position(),
    sessionId: sessionId(),
    runId: runId(),
    userId: ownerId(),
    /** Null once its turn is undone. */
    messageId: uuid().references(() => messages.id, { onDelete: "set null" }),
    /** Set on a call that the model did not make: the call, or the person's message, on whose account Holdpoint did. */
    raisedBy: uuid(),
    /** Set on a request or push that a command sent. Its bytes are on disk until it has a result. */
    sentBy: json<SentBy>(),
    name: text().notNull(),
    arguments: json<CallArguments>().notNull(),
    /** What the model sent, where a person edited it. */
    originalArguments: json<CallArguments>(),
    /** Why the model's arguments could not be read. */
    problem: text(),
    providerState: json<unknown>(),
    status: text().$type<"pending" | "running" | CallStatus>().notNull().default("pending"),
    verdict: text().$type<RuleAction>(),
    /** How far its changes to the workspace have come, or that a subagent has it, until it has a result. */
    stage: text().$type<"running" | "held" | "landing" | "delegated">(),
    staged: json<Staged>(),
    /** Its newest gate. */
    gateId: uuid(),
    output: text(),
    outputId: uuid(),
    images: json<Image[]>(),
    createdAt: createdAt(),
    startedAt: time(),
    /** It came with a fork, and was made in another session. */
    copied: flag(),
  },
  (table) => [
    index().on(table.runId, table.position),
    index().on(table.sessionId, table.position),
    index().on(table.messageId),
    index().on(table.userId, table.createdAt),
    index().on(table.createdAt),
  ],
);

/** A point where a run waits for a person: an approval or a question. */
export const gates = holdpoint.table(
  "gates",
  {
    id: primaryId(),
    sessionId: sessionId(),
    runId: runId(),
    callId: uuid().notNull(),
    userId: ownerId(),
    kind: text().$type<"approval" | "question">().notNull(),
    status: text().$type<GateStatus>().notNull().default("open"),
    request: json<ApprovalRequest | QuestionRequest>().notNull(),
    reviewers: counter(),
    adminReview: flag(),
    /** Names the bytes that the diff on the card was made from. */
    base: text(),
    agreed: json<Person[]>().notNull().default([]),
    decision: text().$type<Decision>(),
    /** Null when a change of rules or mode settled it. */
    decidedBy: json<Person>(),
    comment: text(),
    response: json<QuestionResponse>(),
    expiresAt: time().notNull(),
    createdAt: createdAt(),
    closedAt: time(),
  },
  (table) => [
    index().on(table.runId),
    index().on(table.sessionId),
    index("gates_open_by_deadline").on(table.expiresAt).where(sql`status = 'open'`),
    index("gates_open_by_owner").on(table.userId, table.createdAt).where(sql`status = 'open'`),
    index("gates_open_for_review").on(table.createdAt).where(sql`status = 'open' and reviewers > 0`),
    index().on(table.createdAt),
  ],
);

/** What the overview counts of a deleted session's approvals. */
export const pastApprovals = holdpoint.table(
  "past_approvals",
  {
    userId: ownerId(),
    status: text().$type<GateStatus>().notNull(),
    decision: text().$type<Decision>(),
    createdAt: createdAt(),
    closedAt: time(),
  },
  (table) => [index().on(table.createdAt)],
);

export const events = holdpoint.table(
  "events",
  {
    sessionId: sessionId(),
    id: integer().notNull(),
    runId: uuid(),
    type: text().$type<EventType>().notNull(),
    data: json<unknown>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.sessionId, table.id] }),
    // The few events that a page of the transcript needs from before its start.
    index("events_lasting")
      .on(table.sessionId, table.type, table.id)
      .where(
        sql`type in ('artifact.created', 'turn.removed', 'run.started', 'run.queued', 'run.dequeued', 'input.queued', 'input.injected')`,
      ),
  ],
);

/** A run's lease lasts as long as its owner's row here, so one heartbeat renews them all. */
export const workers = holdpoint.table("workers", {
  id: primaryId(),
  expiresAt: time().notNull(),
});
