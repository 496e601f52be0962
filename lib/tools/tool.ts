import type * as z from "zod";
import type { Tx } from "@/db/transaction";
import type { CancelToken } from "@/lib/base/cancel";
import type { ChangeSet } from "@/lib/changes/change-set";
import type { ConnectionRow } from "@/lib/connections/connections";
import type { Workspace } from "@/lib/files/workspace";
import type { ModelImage } from "@/lib/model/types";
import type { PolicyContext, Verdict } from "@/lib/policy/types";
import type { ApprovalRequest, QuestionResponse } from "@/lib/protocol/approvals";
import type { Effects } from "@/lib/protocol/effects";
import type { CallDetails } from "@/lib/protocol/events";
import type { PushArguments, RequestArguments, SentBy } from "@/lib/protocol/outgoing";
import type { Settings } from "@/lib/protocol/settings";
import type { BuiltInToolName } from "@/lib/protocol/tools";
import type { CallResult } from "@/lib/runs/calls";

export interface ToolContext {
  callId: string;
  runId: string;
  /** The run that people know the work by: for a subagent, its parent. */
  turnId: string;
  sessionId: string;
  userId: string;
  workerId: string;
  workspace: Workspace;
  settings: Settings;
  policy: PolicyContext;
  /** Those that the session's owner may use. */
  connections: ConnectionRow[];
  outgoing: OutgoingGate;
  verdict: Verdict;
  /** A person or an allow rule let this call run, and not merely a mode or a low risk. */
  approved: boolean;
  /** The `base` of the preview that a person approved. */
  approvedBase: string | null;
  /** Hosts that a person let through for this one command. */
  grantedHosts: string[];
  /** The person's answer, when the call is a question and they gave one. */
  response: QuestionResponse | null;
  canSeeImages: boolean;
  cancel: CancelToken;
  /** Aborts when the worker begins to shut down. */
  leaving: AbortSignal;
  /** Shows output to people as it is made. */
  progress(chunk: string): void;
  /** A transaction that holds the session's lock, and fails if this worker has lost the run. */
  write<T>(work: (tx: Tx) => Promise<T>): Promise<T>;
}

export interface ToolResult {
  /** What the model reads. */
  output: string;
  /** What people read in its place, where the output is from other sessions and this one may come to be shared. */
  shownOutput?: string;
  failed?: boolean;
  details?: CallDetails;
  images?: ModelImage[];
  /** Hosts that were refused only for want of an approval. Each is then offered to the person. */
  refusedHosts?: string[];
  /** Nothing was done, because what the person approved no longer holds. The call asks again, with a new preview. */
  askAgain?: true;
  /** What the call would change in the workspace, which no tool does itself. `litter` marks the stage of a command. */
  changes?: ChangeSet & { litter?: string[] };
}

/** A stored request or push, as a call that Holdpoint raises while the command that sent it runs. */
export type OutgoingCall = { id: string; sentBy: SentBy } & (
  | { name: "request"; arguments: RequestArguments }
  | { name: "push"; arguments: PushArguments }
);

export type OutgoingState =
  | { kind: "waiting" | "being sent" }
  /** Whoever is told this sends it, and nobody else ever will. */
  | { kind: "started"; finish(sent: ToolResult): Promise<CallResult> }
  | { kind: "finished"; result: CallResult };

export interface OutgoingGate {
  /** Raises the call unless it is there already, judges it, and marks it started if it may go. */
  advance(call: OutgoingCall): Promise<OutgoingState>;
}

/** What a person must see to judge a call, beyond its arguments. */
export interface Preview extends Pick<ApprovalRequest, "scripts" | "uses"> {
  diff?: string;
  effects?: Effects;
  /** Names what was shown. If it differs when the call's moment comes, the person is asked again. */
  base: string | null;
  /** Whether an approval of that `base` holds for this preview. Without it, the two must be equal. */
  keeps?(approvedBase: string): boolean;
}

/** What earlier calls of one model turn will have written, by path in the workspace. */
export type PlannedFiles = Map<string, Buffer>;

export interface PreviewContext
  extends Pick<ToolContext, "sessionId" | "userId" | "workspace" | "settings" | "policy" | "cancel"> {
  planned: PlannedFiles;
}

/** A tool fails by throwing a PlainError, whose message the model reads. Once cancelled, it returns what it has. */
export interface Tool<Schema extends z.ZodType = z.ZodType> {
  /** A built-in tool needs its row in the table of facts. */
  name: BuiltInToolName | `mcp__${string}`;
  description: string;
  schema: Schema;
  /** Offered to the model in place of `schema`, for tools that another program describes. */
  parameters?: Record<string, unknown>;
  /** Runs outside any transaction, so it may be slow. It changes nothing but `planned`, and is null with nothing to show. */
  preview?(args: z.output<Schema>, context: PreviewContext): Promise<Preview | null>;
  /** False where the arguments alone say that there is nothing to show, which saves the loop a pass. */
  hasPreview?(args: z.output<Schema>): boolean;
  /** `run` compares with `approvedBase` itself, so no second preview is made when the call's moment comes. */
  checksApprovedBase?: true;
  run(args: z.output<Schema>, context: ToolContext): Promise<ToolResult>;
}

export function defineTool<Schema extends z.ZodType>(tool: Tool<Schema>): Tool<Schema> {
  return tool;
}
