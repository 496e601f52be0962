import type { ReactNode } from "react";
import { InlineCode } from "@/app/ui/code";
import type { RuleSummary } from "@/lib/protocol/rules";

const SCOPES = { team: "Team rule", user: "Personal rule", session: "Session rule" };

const REPEATED_CHARS = 40;

/** `inView` is a call that the reader has before them, which is named and not repeated when it is long. */
export function RuleText({ rule, inView }: { rule: RuleSummary; inView?: string }): ReactNode {
  const isInView = rule.exact && rule.pattern === inView && rule.pattern.length > REPEATED_CHARS;
  return (
    <span>
      {SCOPES[rule.scope]}: {rule.action} {rule.tool} {rule.exact && "exactly "}
      {isInView ? "as on this card" : <InlineCode>{rule.pattern}</InlineCode>}
    </span>
  );
}
