import { join } from "node:path";
import { changeSetPath, loadLists, saveLists } from "@/lib/changes/change-set";
import type { Findings } from "@/lib/changes/examine";
import { pacer } from "@/lib/files/pacer";
import type { FileFacts } from "@/lib/policy/changes/facts";
import { findIssues, type Issue } from "@/lib/policy/changes/issues";
import { type ChangesVerdict, judgeIssues } from "@/lib/policy/changes/judge-changes";
import type { PolicyContext, Verdict } from "@/lib/policy/types";
import type { CallRow } from "@/lib/runs/calls";
import { isSetup } from "@/lib/runs/setup";
import { judgeInWorkspace, type SessionContext } from "./session-context";

const FILES_AT_A_TIME = 500;

const findingsPath = (callId: string): string => join(changeSetPath(callId), "findings.jsonl");

export function saveFindings(callId: string, { facts, notes }: Findings): Promise<void> {
  return saveLists(findingsPath(callId), { facts, notes });
}

export function loadFindings(callId: string): Promise<Findings> {
  return loadLists<Findings>(findingsPath(callId));
}

/** `judgeChanges`, with turns for other work, since a change set can be very long. */
export async function judgeFacts(
  facts: FileFacts[],
  policy: PolicyContext,
  approved: string[],
): Promise<ChangesVerdict> {
  const issues: Issue[] = [];
  const pace = pacer();
  for (let start = 0; start < facts.length; start += FILES_AT_A_TIME) {
    issues.push(...findIssues(facts.slice(start, start + FILES_AT_A_TIME), policy, approved));
    await pace();
  }
  return judgeIssues(issues, policy);
}

/** Writing a setup command approves it, as far as one person's approval goes: rules and reviewers still have their say. */
function asSetup(call: CallRow, verdict: Verdict, { workspace: { setup } }: SessionContext): Verdict {
  const isOwnersToDecide = verdict.verdict === "allow" || (verdict.source === "risk" && verdict.reviewers === 0);
  if (!isOwnersToDecide || !setup?.isApproved || setup.command !== call.arguments.command) return verdict;
  return { ...verdict, verdict: "allow", source: "setup", reason: "It is the workspace's setup command." };
}

/** The verdict on a call as it stands: on its text until it has run, and then on the changes that it holds. */
export async function judgeOpenCall(call: CallRow, context: SessionContext): Promise<Verdict | ChangesVerdict> {
  const onText = await judgeInWorkspace({ tool: call.name, arguments: call.arguments }, context);
  if (call.stage !== "held" || onText.verdict === "deny")
    return isSetup(call) ? asSetup(call, onText, context) : onText;
  if (context.workspace.readOnly)
    return { ...onText, verdict: "deny", source: "mode", reason: "The workspace is now read-only." };
  return judgeFacts((await loadFindings(call.id)).facts, context.policy, call.staged?.approved ?? []);
}
