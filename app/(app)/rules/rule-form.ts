import { localTime } from "@/app/ui/format";
import type { Reviewers, Rule, RuleAction, RuleDraft } from "@/lib/protocol/rules";
import { type Subject, subjectOf } from "./subjects";

/** A rule as its dialog holds it. */
export interface RuleForm {
  action: RuleAction;
  subject: Subject;
  toolName: string;
  pattern: string;
  exact: boolean;
  note: string;
  reviewers: Reviewers;
  /** In the reader's time zone, as a datetime-local input gives it. */
  expires: string;
  match: string;
  notMatch: string;
}

export function formOf(rule: Rule | undefined): RuleForm {
  const subject = subjectOf(rule?.tool ?? "shell");
  return {
    action: rule?.action ?? "deny",
    subject,
    toolName: subject === "other" ? (rule?.tool ?? "") : "",
    pattern: rule?.pattern ?? "",
    exact: rule?.exact ?? false,
    note: rule?.note ?? "",
    reviewers: rule?.reviewers ?? 0,
    expires: rule?.expires_at ? localTime(rule.expires_at) : "",
    match: rule?.examples?.match.join("\n") ?? "",
    notMatch: rule?.examples?.not_match.join("\n") ?? "",
  };
}

export function draftOf(form: RuleForm, scope: RuleDraft["scope"], enabled: boolean): RuleDraft {
  const linesOf = (text: string): string[] => text.split("\n").filter((line) => line.trim());
  const examples = { match: linesOf(form.match), not_match: linesOf(form.notMatch) };
  const isNamed = form.subject === "other";
  return {
    action: form.action,
    tool: isNamed ? form.toolName.trim() : form.subject,
    pattern: form.exact ? form.pattern : isNamed ? "*" : form.pattern.trim(),
    exact: form.exact,
    scope,
    note: form.note.trim() || null,
    reviewers: form.action === "ask" && scope === "team" ? form.reviewers : 0,
    expires_at: form.expires ? new Date(form.expires).toISOString() : null,
    enabled,
    examples: examples.match.length || examples.not_match.length ? examples : null,
  };
}
