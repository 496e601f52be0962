import type { ReactNode } from "react";
import { cn } from "@/app/ui/cn";
import { formatCount } from "@/app/ui/format";
import { formatCost, type Spending } from "@/lib/protocol/cost";
import type { Transcript } from "@/lib/transcript/transcript";

function Cost({ cost, unpriced_tokens: unpriced }: Spending): ReactNode {
  if (cost === null) {
    return (
      <span
        title="This model has no price, so no cost is counted. An admin can give it one."
        className="mr-1.5 @max-xl:hidden"
      >
        No price
      </span>
    );
  }
  const missing = unpriced > 0 ? `, without ${formatCount(unpriced)} tokens of a model that has no price` : "";
  return (
    <span title={`What this session has cost${missing}`} className="mr-1.5">
      {missing && "Over "}
      {formatCost(cost)}
    </span>
  );
}

export function ContextMeter({
  transcript: { context, tokens, run, spending },
}: {
  transcript: Transcript;
}): ReactNode {
  if (!context) return null;
  const used = tokens + (run?.tokens ?? 0);
  const percent = Math.min(Math.round((100 * context.tokens) / context.window), 100);
  return (
    <span
      title={`The context holds ${formatCount(context.tokens)} of ${formatCount(context.window)} tokens`}
      className="ml-auto flex shrink-0 items-center gap-1.5 px-1.5 text-xs text-muted tabular-nums"
    >
      <span className="mr-1.5 @max-xl:hidden">{formatCount(used)} tokens used</span>
      {used > 0 && <Cost {...spending} />}
      <svg aria-hidden="true" viewBox="0 0 16 16" fill="none" strokeWidth={2.5} className="size-3.5 -rotate-90">
        <circle cx={8} cy={8} r={6.5} className="stroke-line-strong" />
        <circle
          cx={8}
          cy={8}
          r={6.5}
          pathLength={100}
          strokeDasharray={`${percent} 100`}
          className={cn(percent < 80 ? "stroke-accent" : "stroke-hold")}
        />
      </svg>
      <span>
        {percent}%<span className="@max-md:sr-only"> of context</span>
      </span>
    </span>
  );
}
