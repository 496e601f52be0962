import type { ReactNode } from "react";
import { InlineCode } from "@/app/ui/code";
import type { RuleSummary } from "@/lib/protocol/rules";

const SCOPES = { team: "Team rule", user: "Personal rule", session: "Session rule" };

export function RuleText({ rule }: { rule: RuleSummary }): ReactNode {
  return (
    <span>
      {SCOPES[rule.scope]}: {rule.action} {rule.tool} {rule.exact && "exactly "}
      <InlineCode>{rule.pattern}</InlineCode>
    </span>
  );
}
