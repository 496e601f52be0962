import { describeCall } from "@/lib/policy/describe";
import type { CallRow } from "@/lib/runs/calls";
import { isSetup } from "@/lib/runs/setup";

const MOST_RESULTS = 25;
const MAX_SUBJECT = 300;

const HEADINGS: Record<string, string> = {
  network: "Network access to",
  request: "Request",
  push: "Push of",
  pull_request: "Holdpoint has dealt with the pull request",
};

function resultLine({ name, arguments: args, status, output }: CallRow): string {
  const subject = describeCall({ tool: name, arguments: args }).slice(0, MAX_SUBJECT);
  const isUnknown = status === "interrupted" && name !== "network" && !output?.includes("outcome is unknown");
  return `${HEADINGS[name] ?? name} ${subject}: ${isUnknown ? "The outcome is unknown. " : ""}${output}`;
}

/** An install's output is long, and says nothing that the model needs unless it went wrong. */
function setupLines(call: CallRow, siblings: CallRow[]): string[] {
  const command = describeCall({ tool: call.name, arguments: call.arguments });
  const outcome =
    call.status === "ok" ? "It succeeded." : `It did not succeed, so the workspace may not be ready:\n${call.output}`;
  return [
    `[From Holdpoint: the workspace has this setup command.\n${command}\n${outcome}]`,
    ...raisedResults(call.id, siblings),
  ];
}

/** The model never made the calls that Holdpoint raises, so it reads their results with what caused them. */
export function raisedResults(causeId: string, siblings: CallRow[]): string[] {
  const raised = siblings.filter(({ raisedBy, output }) => raisedBy === causeId && output !== null);
  // What a rule let through and the server took is the command's own business.
  const notable = raised.filter(({ sentBy, gateId, status }) => !sentBy || gateId || status !== "ok");
  const askedFirst = new Set(notable.toSorted((a, b) => Number(!a.gateId) - Number(!b.gateId)).slice(0, MOST_RESULTS));
  const left = notable.length - askedFirst.size;
  const lines = notable
    .filter((call) => askedFirst.has(call))
    .flatMap((call) => (isSetup(call) ? setupLines(call, siblings) : resultLine(call)));
  return left > 0 ? [...lines, `[${left} more requests of this command are not listed.]`] : lines;
}
