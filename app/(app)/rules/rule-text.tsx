import type { ReactNode } from "react";
import { Badge } from "@/app/ui/badge";
import { InlineCode } from "@/app/ui/code";
import { plural } from "@/app/ui/format";
import type { RuleAction, RuleDraft } from "@/lib/protocol/rules";
import { cutTo } from "@/lib/text/cut";

const LOOKS = {
  allow: { tone: "ok", label: "Allow" },
  ask: { tone: "hold", label: "Ask" },
  deny: { tone: "danger", label: "Deny" },
} as const;

const MAX_SHOWN = 300;

export function ActionBadge({ action }: { action: RuleAction }): ReactNode {
  return (
    <Badge tone={LOOKS[action].tone} className="w-12 justify-center">
      {LOOKS[action].label}
    </Badge>
  );
}

export function ReviewersBadge({ reviewers }: { reviewers: number }): ReactNode {
  return reviewers > 0 && <Badge tone="accent">{plural(reviewers, "reviewer")}</Badge>;
}

export function shortened(text: string): string {
  return cutTo(MAX_SHOWN, text);
}

interface RuleTextProps {
  rule: Omit<RuleDraft, "scope"> & { warning?: string | null };
  children?: ReactNode;
}

/** A rule on one line, followed by any badges of the caller's. */
export function RuleText({ rule, children }: RuleTextProps): ReactNode {
  // An expiry has a badge of its own.
  const mistake = rule.warning?.startsWith("expires_at") ? null : rule.warning;
  return (
    <div className="flex items-baseline gap-2">
      <ActionBadge action={rule.action} />
      <div className="min-w-0">
        <div className="flex flex-wrap items-baseline gap-x-2 gap-y-1">
          <span className="text-muted wrap-anywhere">{rule.tool}</span>
          <InlineCode>{shortened(rule.pattern)}</InlineCode>
          {rule.exact && <Badge>Exact</Badge>}
          <ReviewersBadge reviewers={rule.reviewers} />
          {!rule.enabled && <Badge>Disabled</Badge>}
          {children}
        </div>
        {rule.note && <p className="mt-0.5 text-[0.8125rem] text-muted wrap-anywhere">{rule.note}</p>}
        {mistake && <p className="mt-0.5 text-[0.8125rem] text-danger wrap-anywhere">Never matches ({mistake}).</p>}
      </div>
    </div>
  );
}
