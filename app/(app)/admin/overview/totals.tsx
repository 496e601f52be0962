import type { ReactNode } from "react";
import { formatCount, formatDuration } from "@/app/ui/format";
import { Card } from "@/app/ui/sections";
import { formatCost } from "@/lib/protocol/cost";
import type { Figures } from "@/lib/protocol/usage";

export function formatWait(ms: number | null): string {
  return ms === null ? "–" : formatDuration(ms);
}

export function Totals({ usage, cost, unpriced_tokens: unpriced, approvals }: Figures): ReactNode {
  const { asked, granted, denied, waiting, expired, cancelled, median_wait_ms, p90_wait_ms } = approvals;
  const cached = usage.cached_input_tokens ? ` (${formatCount(usage.cached_input_tokens)} cached)` : "";
  const totals = [
    {
      name: "Cost",
      value: cost === null ? "–" : formatCost(cost),
      note: unpriced > 0 ? `${formatCount(unpriced)} tokens had no price` : "At the models' prices",
    },
    {
      name: "Tokens",
      value: formatCount(usage.total_tokens),
      note: `${formatCount(usage.input_tokens)} in${cached}, ${formatCount(usage.output_tokens)} out`,
    },
    {
      name: "Approvals asked",
      value: formatCount(asked),
      note: `${formatCount(waiting)} waiting, ${formatCount(expired + cancelled)} lapsed`,
    },
    { name: "Granted", value: formatCount(granted), note: `${formatCount(denied)} denied` },
    {
      name: "Median wait",
      value: formatWait(median_wait_ms),
      note: p90_wait_ms === null ? "No decisions yet" : `90th percentile ${formatDuration(p90_wait_ms)}`,
    },
  ];

  return (
    <dl className="grid grid-cols-2 gap-4 lg:grid-cols-5">
      {totals.map(({ name, value, note }) => (
        <Card key={name} className="max-lg:first:col-span-2">
          <dt className="text-muted">{name}</dt>
          <dd className="mt-1 text-2xl font-semibold tracking-tight">{value}</dd>
          <dd className="mt-0.5 text-[0.8125rem] text-muted">{note}</dd>
        </Card>
      ))}
    </dl>
  );
}
