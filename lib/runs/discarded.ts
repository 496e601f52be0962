import { namesUsedBy } from "@/lib/policy/use";
import type { CallArguments } from "@/lib/protocol/common";
import type { CallDetails, CallStatus } from "@/lib/protocol/events";
import { factsOf } from "@/lib/protocol/tools";

interface Ran {
  name: string;
  arguments: CallArguments;
}

/** Adds what a stage cannot take back, so that nobody takes a discarded command for one that did nothing. */
export function withWhatStands(call: Ran, text: string): string {
  const used = namesUsedBy({ tool: call.name, arguments: call.arguments });
  if (used.length === 0) return text;
  return `${text} Only the workspace is staged: whatever the command did with ${used.join(", ")} is already done, and stays done.`;
}

/** Joins why a call's changes did not land to what it printed. A file tool's own words would claim that it had written. */
export function withDiscardedChanges(
  call: Ran,
  ran: { output: string; details?: CallDetails },
  why: { status: CallStatus; output: string; details?: CallDetails },
): { status: CallStatus; output: string; details?: CallDetails } {
  if (factsOf(call.name).effect !== "runs_command") return { ...why, output: `${why.output} Nothing was written.` };
  const none = "The command ran, but NONE of its changes to the workspace landed, whatever its output says.";
  const discarded = `${withWhatStands(call, none)} Its output:`;
  const details = { ...ran.details, ...why.details, printed: ran.output };
  return { status: why.status, output: `${why.output}\n\n${discarded}\n${ran.output}`, details };
}
