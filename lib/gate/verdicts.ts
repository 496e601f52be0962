import type { Tx } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { describeCall } from "@/lib/policy/describe";
import type { Verdict } from "@/lib/policy/types";
import type { Person } from "@/lib/protocol/common";
import { summaryOf } from "@/lib/protocol/rules";
import { recordHits } from "@/lib/rules/rules";
import { type CallRow, type GateRow, type OpenCall, updateCall } from "@/lib/runs/calls";
import { type HeldRun, turnIdOf } from "@/lib/runs/runs";
import { queueWebhook } from "@/lib/webhooks/events";

export function asksTheSamePeople(gate: GateRow, verdict: Verdict): boolean {
  return gate.reviewers === verdict.reviewers && gate.adminReview === verdict.adminReview;
}

/** A call is judged on every pass. The log gets its first verdict, and each change of it or of who must be asked. */
export async function recordVerdict(
  held: HeldRun,
  owner: Person,
  { call, gate }: OpenCall,
  verdict: Verdict,
): Promise<void> {
  const asksOthers = gate?.status === "open" && !asksTheSamePeople(gate, verdict);
  if (call.verdict === verdict.verdict && !asksOthers) return;
  await updateCall(held, call, { verdict: verdict.verdict });
  logVerdict(held.tx, owner, turnIdOf(held.run), call, held.run.interactive ? verdict : withNobodyToAsk(verdict));
}

/** No approval's entry will follow this verdict, so its own must say how the call ended. */
export function withNobodyToAsk(verdict: Verdict): Verdict {
  if (verdict.verdict !== "ask") return verdict;
  return { ...verdict, reason: `Nobody could be asked, so it was refused. ${verdict.reason}` };
}

export function logVerdict(tx: Tx, owner: Person, runId: string, call: CallRow, verdict: Verdict): void {
  const { sessionId, userId, name: tool } = call;
  const rule = verdict.rule && summaryOf(verdict.rule);
  const summary = (call.stage === "held" && verdict.description) || undefined;
  audit(tx, {
    actor: owner,
    action: "call.judged",
    sessionId,
    runId,
    tool,
    command: describeCall({ tool, arguments: call.arguments }),
    arguments: call.arguments,
    verdict: verdict.verdict,
    details: {
      call_id: call.id,
      source: verdict.source,
      reason: verdict.reason,
      rule_id: verdict.rule?.id,
      rule,
      summary,
    },
  });
  if (verdict.verdict === "deny" && verdict.source !== "mode") {
    queueWebhook(tx, { type: "rule.denied", sessionId, runId, userId, tool, rule });
  }
  tx.afterCommit.push(() => recordHits(verdict.ruleIds));
}
