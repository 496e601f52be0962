import type { ReactNode } from "react";
import { cn } from "@/app/ui/cn";
import { type Budget, formatCost, WARNING_SHARE } from "@/lib/protocol/cost";

export function BudgetLine({ limit, spent }: Budget): ReactNode {
  if (limit === null && spent === 0) return null;
  const isLow = limit !== null && spent >= WARNING_SHARE * limit;
  return (
    <p className={cn("text-[0.8125rem]", isLow ? "font-medium text-hold" : "text-muted")}>
      This month: {formatCost(spent)} {limit === null ? "spent" : `of a budget of ${formatCost(limit)}`}
    </p>
  );
}
