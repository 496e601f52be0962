import { type ApprovalOutcome, type Decision, isDenial } from "@/lib/protocol/approvals";
import type { CallArguments } from "@/lib/protocol/common";
import type { EventPayload, SessionEvent } from "@/lib/protocol/events";
import { describeOutgoing } from "@/lib/protocol/outgoing";
import { factsOf } from "@/lib/protocol/tools";
import type { CallItem, MarkerItem, QuestionState } from "./items";

const REMEMBERED: Partial<Record<Decision, string>> = {
  session: " for this session",
  always_command: " and saved as a rule",
  always_prefix: " and saved as a rule",
  deny_command: " and saved as a rule",
  deny_always: " and saved as a rule",
};

export function describeOutcome(outcome: ApprovalOutcome, viewerId?: string): string {
  if (outcome.status !== "decided") {
    return outcome.status === "expired" ? "Expired with no decision, so it was denied" : "Cancelled before a decision";
  }
  const verb = isDenial(outcome.decision) ? "Denied" : outcome.arguments ? "Edited and approved" : "Approved";
  if (!outcome.decided_by) return `${verb} by a change of rules or mode`;
  const who = outcome.decided_by === viewerId ? "you" : outcome.decided_by_name;
  return `${verb} by ${who}${REMEMBERED[outcome.decision] ?? ""}`;
}

/** A denied call's result instructs the model. It is left out where a refusal or a decision tells people why. */
export function outputOf({ status, output, details, approvals }: CallItem): string {
  const isExplained =
    status === "denied" && (details.refusal || approvals.some(({ outcome }) => outcome && isRefused(outcome)));
  return isExplained ? (details.printed ?? approvals.at(-1)?.request.output ?? "") : output;
}

function isRefused(outcome: ApprovalOutcome): boolean {
  return outcome.status === "decided" ? isDenial(outcome.decision) : outcome.status === "expired";
}

export function describeAnswer({ outcome }: QuestionState): string {
  if (outcome?.status === "answered") return [outcome.response].flat().join(", ");
  return outcome?.status === "cancelled" ? "Cancelled before an answer" : "No answer";
}

/** Tried in order for a tool whose facts name no subject, such as an MCP server's. */
const LIKELY_SUBJECTS = ["command", "pattern", "file_path", "url", "host", "question", "query", "id"];

/** The one argument that tells a reader what a call was about. */
export function subjectOf({ name, arguments: args }: { name: string; arguments: CallArguments }): string {
  const { subject } = factsOf(name);
  return (
    describeOutgoing(name, args) ??
    (subject ? [subject] : LIKELY_SUBJECTS).map((key) => args[key]).find((value) => typeof value === "string") ??
    ""
  );
}

function describeSettings(changes: EventPayload<"session.updated">["changes"]): string {
  const names = { mode: "Mode", model: "Model", effort: "Reasoning effort" };
  return Object.entries(names)
    .flatMap(([key, name]) => (changes[key] ? `${name} changed to ${changes[key].to ?? "the default"}` : []))
    .join(". ");
}

/** The line that an event leaves between messages, if it leaves one. */
export function markerFor({
  type,
  data,
}: SessionEvent): Pick<MarkerItem, "topic" | "text" | "by" | "outputId"> | undefined {
  switch (type) {
    case "notice":
      return { topic: data.level, text: data.text };
    case "session.updated": {
      const text = describeSettings(data.changes);
      return text ? { topic: "setting", text } : undefined;
    }
    case "compaction.finished": {
      const [before, after] = [data.tokens_before, data.tokens_after].map((tokens) => tokens.toLocaleString("en"));
      return { topic: "compaction", text: `Earlier messages summarised for the model: ${before} to ${after} tokens` };
    }
    case "job.enqueued":
      return { topic: "job", text: `Background job started: ${data.command ?? data.type}`, outputId: data.job_id };
    case "job.finished": {
      const ending = data.status === "exited" ? `exit status ${data.exit_code}` : data.status.replace("_", " ");
      return { topic: "job", text: `Background job ended: ${ending}`, outputId: data.job_id };
    }
    case "run.interrupted":
      return { topic: "restart", text: "Interrupted by a server restart" };
    case "run.resumed":
      return { topic: "restart", text: "Resumed" };
    case "run.stopped":
      return data.reason === "user"
        ? { topic: "stop", text: `Stopped by ${data.stopped_by?.name ?? "request"}`, by: data.stopped_by?.id }
        : { topic: "restart", text: "Stopped by the server" };
    default:
      return undefined;
  }
}
