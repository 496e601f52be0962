import { type Decision, decisionSchema } from "@/lib/protocol/approvals";
import type { RuleSummary } from "@/lib/protocol/rules";
import { factsOf } from "@/lib/protocol/tools";
import { describeCall } from "./describe";
import { examine } from "./examine";
import { canonicalHost } from "./host-pattern";
import { holdsSecret, judge } from "./judge";
import { whyNeverMatches } from "./never-matches";
import { folderPattern, workspacePath } from "./path-pattern";
import type { PolicyCall, PolicyContext, Verdict } from "./types";

export interface Offer {
  choices: Decision[];
  remembers: Partial<Record<Decision, RuleSummary[]>>;
}

type Subject = Pick<RuleSummary, "tool" | "pattern" | "exact">;

/** The decisions that a person may make on a call that asks, and the rules that each would save. */
export function offeredChoices(call: PolicyCall, verdict: Verdict, context: PolicyContext): Offer {
  const remembers: Offer["remembers"] = {};
  if (verdict.reviewers === 0 && !holdsSecret(call)) {
    const exact = exactSubject(call, context);
    const prefixes = verdict.prefixes.map((prefix) => prefixSubject(call, prefix));
    // Rules are offered only if they would settle this very call, so "always" never fails to stick.
    const offer = (decision: Decision, action: "allow" | "deny", subjects: Subject[]): void => {
      const rules = subjects.map((subject): RuleSummary => ({ action, ...subject, scope: "user" }));
      if (!rules.length || !rules.every(isStorable)) return;
      if (judge(call, { ...context, rules: [...context.rules, ...rules] }).verdict === action)
        remembers[decision] = rules;
    };
    if (verdict.source === "risk") {
      offer("always_command", "allow", [exact]);
      if (remembers.always_command) remembers.session = [{ action: "allow", ...exact, scope: "session" }];
      offer("always_prefix", "allow", prefixes);
    }
    // Whoever denies `npm test && git push` does not mean to deny every test run.
    if (prefixes.length === 1) offer("deny_always", "deny", prefixes);
    offer(remembers.deny_always ? "deny_command" : "deny_always", "deny", [exact]);
  }
  const choices = decisionSchema.options.filter(
    (choice) => choice === "once" || choice === "deny" || remembers[choice],
  );
  return { choices, remembers };
}

/** The one prefix that covers the call. A line that needs several has none. */
export function solePrefix({ prefixes: [first, ...others] }: Verdict): string | null {
  return first && !others.length ? first : null;
}

function isStorable(rule: RuleSummary): boolean {
  const { pattern } = rule;
  return /\S/.test(pattern) && pattern.isWellFormed() && !pattern.includes("\0") && !whyNeverMatches(rule);
}

function exactSubject(call: PolicyCall, context: PolicyContext): Subject {
  const text = describeCall(call);
  const onPath = (tool: string): Subject => ({
    tool,
    pattern: workspacePath(text, context.workspaceRoots) ?? text,
    exact: true,
  });
  switch (factsOf(call.tool).effect) {
    case "writes_file":
    case "edits_file":
      return onPath("write");
    case "reads_file":
      return onPath("read");
    case "reaches_host":
      return { tool: "network", pattern: canonicalHost(text) ?? text, exact: true };
    case "sends_request":
    case "pushes_commits":
      return { tool: call.tool, pattern: examine(call, context, () => false)[0]?.text ?? text, exact: true };
    case "runs_sql":
      return { tool: "sql", pattern: `${call.arguments.connection} ${text.trim()}`, exact: true };
    case "opens_pull_request":
    case "runs_command":
    case "searches_files":
    case "fetches_url":
    case "keeps_memory":
    case "harmless":
    case "unknown":
      return { tool: call.tool, pattern: text, exact: true };
  }
}

function prefixSubject({ tool }: PolicyCall, prefix: string): Subject {
  switch (factsOf(tool).ruleTool) {
    case "shell":
      return { tool: "shell", pattern: `${prefix} *`, exact: false };
    case "write":
      return { tool: "write", pattern: folderPattern(prefix), exact: false };
    case "network":
      return { tool: "network", pattern: prefix, exact: false };
    case "sql":
      return { tool, pattern: prefix, exact: false };
    case "request":
    case "push":
      return { tool, pattern: `${prefix}*`, exact: false };
    case "read":
    case null:
      return { tool, pattern: "*", exact: false };
  }
}
