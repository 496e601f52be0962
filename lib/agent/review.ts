import { PlainError } from "@/lib/base/plain-error";
import { abandonGate } from "@/lib/gate/close";
import { denialOf, NO_WORKAROUND, policyDenial, satisfies } from "@/lib/gate/decide";
import { judgeOpenCall } from "@/lib/gate/held-changes";
import { openApproval, openQuestion } from "@/lib/gate/open";
import { applyVerdict } from "@/lib/gate/reconcile";
import type { SessionContext } from "@/lib/gate/session-context";
import type { Verdict } from "@/lib/policy/types";
import { describeIssues } from "@/lib/protocol/errors";
import type { CallDetails } from "@/lib/protocol/events";
import { summaryOf } from "@/lib/protocol/rules";
import { type CallResult, finishCall, type OpenCall } from "@/lib/runs/calls";
import { INTERRUPTED_NOTE } from "@/lib/runs/requeue";
import type { HeldRun } from "@/lib/runs/runs";
import { isDelegated } from "@/lib/runs/tasks";
import { questionTool } from "@/lib/tools/question";
import { toolFor } from "@/lib/tools/registry";
import type { Preview, Tool } from "@/lib/tools/tool";
import type { CallToPreview, Previews } from "./preview";
import { mayUse } from "./subagents";

const MOST_SIDE_BY_SIDE = 8;

/** A call that may run now. */
export interface ClearedCall extends OpenCall {
  tool: Tool;
  args: unknown;
  verdict: Verdict;
  /** A person's approval is what lets it run. */
  byApproval: boolean;
}

export type Review =
  | { kind: "start"; cleared: ClearedCall; beside: ClearedCall[] }
  | { kind: "delegate"; tasks: ClearedCall[] }
  | { kind: "preview"; calls: CallToPreview[] }
  | { kind: "waiting" | "finished" };

/**
 * Judges all of a step's open calls, so that their approvals are raised together, and says what the first one that is
 * still open needs. Only that one may start, since calls run in the model's order, unless it and the next ones only read.
 */
export async function reviewCalls(
  held: HeldRun,
  context: SessionContext,
  open: OpenCall[],
  previews: Previews,
): Promise<Review> {
  const judged: ClearedCall[] = [];
  const delegated = open.filter(isDelegated).length;
  for (const entry of open.filter((each) => !isDelegated(each))) {
    const outcome = await judgeCall(held, context, entry);
    if ("output" in outcome) await finishCall(held, entry.call, outcome);
    else judged.push(outcome);
  }

  const calls = judged.map((each, place) => ({
    ...each,
    id: each.call.id,
    wanted: needsPreview(each, place + delegated === 0),
  }));
  if (calls.some(({ id, wanted }) => wanted && !previews.has(id))) return { kind: "preview", calls };

  let first: Review | undefined;
  let isReading = true;
  const cleared = new Set<string>();
  for (const each of calls) {
    const outcome = await passGate(held, context, each, each.wanted ? previews.get(each.id) : undefined);
    // An edit that does not apply yet may once the calls before it have run.
    if (outcome instanceof PlainError && !first && delegated === 0) {
      await finishCall(held, each.call, { status: "error", output: outcome.message });
      return { kind: "finished" };
    }
    if (outcome === "cleared") cleared.add(each.id);
    isReading &&= outcome === "cleared" && onlyReads(each);
    if (isReading && first?.kind === "start" && first.beside.length < MOST_SIDE_BY_SIDE - 1) first.beside.push(each);
    first ??= outcome === "cleared" ? { kind: "start", cleared: each, beside: [] } : { kind: "waiting" };
  }
  // What a background command has sent comes first, and does not wait for subagents.
  const [next] = calls;
  if (next?.call.sentBy || (delegated === 0 && next?.call.name !== "task")) return first ?? { kind: "finished" };
  const blocker = calls.findIndex((each) => each.call.name !== "task" && !onlyReads(each));
  const tasks = calls
    .slice(0, blocker < 0 ? undefined : blocker)
    .filter(({ id, call }) => call.name === "task" && cleared.has(id))
    .slice(0, MOST_SIDE_BY_SIDE - delegated);
  return tasks.length > 0 ? { kind: "delegate", tasks } : { kind: "waiting" };
}

/** The other harmless calls add to the chat or change what a later one finds, so their order matters. */
function onlyReads({ call, verdict }: ClearedCall): boolean {
  return verdict.readOnly && ["shell", "read", "glob", "grep", "retrieve_output"].includes(call.name);
}

/** Gives a result to a call that is malformed or denied. */
async function judgeCall(
  held: HeldRun,
  context: SessionContext,
  { call, gate }: OpenCall,
): Promise<ClearedCall | CallResult> {
  const refuse = async (
    status: CallResult["status"],
    output: string,
    refusal?: CallDetails["refusal"],
  ): Promise<CallResult> => {
    if (gate?.status === "open") await abandonGate(held, gate, "cancelled");
    return { status, output, details: refusal && { refusal } };
  };
  if (call.status === "running") return refuse("interrupted", INTERRUPTED_NOTE);
  const denial = gate && denialOf(gate);
  if (denial) return refuse("denied", denial);

  const tool = mayUse(held.run, call.name) && (await toolFor(held.tx, context.settings, call));
  if (!tool)
    return refuse("error", `There is no tool named ${JSON.stringify(call.name)}. Use one that you were given.`);
  if (call.problem) return refuse("error", `The call did not run. ${call.problem}`);
  const parsed = tool.schema.safeParse(call.arguments);
  if (!parsed.success) return refuse("error", `Invalid arguments for ${call.name}: ${describeIssues(parsed.error)}`);

  const verdict = await judgeOpenCall(call, context);
  await applyVerdict(held, context.owner, { call, gate }, verdict);
  const rule = verdict.rule && summaryOf(verdict.rule);
  const changes = (call.stage === "held" && verdict.description) || undefined;
  if (verdict.verdict === "deny")
    return refuse("denied", policyDenial(verdict), { reason: verdict.reason, rule, changes });
  const byApproval = verdict.verdict === "ask";
  if (byApproval && !held.run.interactive) {
    return refuse(
      "denied",
      `Denied: this call needs a person's approval, and this run has nobody to ask. ${NO_WORKAROUND}`,
      { reason: `It needs approval, and this run has nobody to ask. ${verdict.reason}`, rule, changes },
    );
  }
  return { call, gate, tool, args: parsed.data, verdict, byApproval };
}

/** For its card or, once its moment has come, to see that what was approved still holds. */
function needsPreview({ call, tool, args, gate, verdict, byApproval }: ClearedCall, isFirst: boolean): boolean {
  if (!byApproval || gate?.status === "open") return false;
  if (call.stage !== "held" && (!tool.preview || tool.hasPreview?.(args) === false)) return false;
  return gate && satisfies(gate, verdict) ? isFirst && gate.base !== null && !tool.checksApprovedBase : true;
}

/** Opens the approval or the question that the call needs, unless it has one. `preview` is undefined if none was needed. */
async function passGate(
  held: HeldRun,
  context: SessionContext,
  { call, gate, tool, verdict, byApproval }: ClearedCall,
  preview: Preview | PlainError | null | undefined,
): Promise<"cleared" | "waiting" | PlainError> {
  if (gate?.status === "open") return "waiting";
  if (gate?.kind === "question") return "cleared";
  if (preview instanceof PlainError) return preview;
  const wasApproved = gate !== null && satisfies(gate, verdict);
  const isApproved = wasApproved && (preview === undefined || isAsApproved(preview, gate.base));
  // A tool that found the difference itself had started, and has let go of its gate. Held changes ask something new.
  const askedAgain = call.stage !== "held" && (wasApproved || (!gate && call.startedAt !== null));
  if (byApproval && !isApproved) await openApproval(held, context, call, verdict, { ...preview, askedAgain });
  else if (tool === questionTool && held.run.interactive)
    await openQuestion(held, context, call, questionTool.schema.parse(call.arguments));
  else return "cleared";
  return "waiting";
}

function isAsApproved(preview: Preview | null, base: string | null): boolean {
  return preview?.keeps && base ? preview.keeps(base) : preview?.base === base;
}
