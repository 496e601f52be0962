import type { ReactNode } from "react";
import { formatCount, formatDuration } from "@/app/ui/format";
import type { UsageReport } from "@/lib/protocol/usage";
import { DayChart, type Series } from "./day-chart";
import { axisTop, durationAxisTop } from "./scale";

const TOKENS: Series[] = [
  { name: "Input", colour: "bg-accent/45", value: ({ usage }) => usage.input_tokens },
  { name: "Output", colour: "bg-accent", value: ({ usage }) => usage.output_tokens },
];

const APPROVALS: Series[] = [
  { name: "Granted", colour: "bg-accent/45", value: ({ approvals }) => approvals.granted },
  { name: "Denied", colour: "bg-danger", value: ({ approvals }) => approvals.denied },
  { name: "Lapsed", colour: "bg-line-strong", value: ({ approvals }) => approvals.expired + approvals.cancelled },
  { name: "Waiting", colour: "bg-hold-line", value: ({ approvals }) => approvals.waiting },
];

const WAITS: Series[] = [
  { name: "Median", colour: "bg-hold-line", value: ({ approvals }) => approvals.median_wait_ms ?? 0 },
];

export function Charts({ days }: Pick<UsageReport, "days">): ReactNode {
  const counts = { days, format: formatCount, axisTop };
  return (
    <div className="grid gap-4 lg:grid-cols-2">
      <DayChart
        {...counts}
        title="Tokens a day"
        series={TOKENS}
        empty="No tokens were used in this period."
        className="lg:col-span-2"
      />
      <DayChart
        {...counts}
        title="Approvals a day"
        series={APPROVALS}
        empty="No approval was asked for in this period."
      />
      <DayChart
        title="Wait for a decision"
        days={days}
        series={WAITS}
        format={formatDuration}
        axisTop={durationAxisTop}
        empty="No approval was decided in this period."
      />
    </div>
  );
}
