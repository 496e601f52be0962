import type { ReactNode } from "react";
import { Section } from "@/app/ui/sections";
import { type Column, Table } from "@/app/ui/table";
import { formatCost } from "@/lib/protocol/cost";
import type { Spent, UsageReport } from "@/lib/protocol/usage";
import { formatWait } from "./totals";

function counted<Row>(header: string, count: (row: Row) => number): Column<Row> {
  return { header, numeric: true, cell: (row) => count(row).toLocaleString("en") };
}

function describeCost({ cost, unpriced_tokens }: Spent): ReactNode {
  if (cost !== null) return `${unpriced_tokens > 0 ? "Over " : ""}${formatCost(cost)}`;
  return <span className="text-muted">{unpriced_tokens > 0 ? "No price" : "–"}</span>;
}

const SPENT: Column<Spent>[] = [
  { header: "Cost", numeric: true, cell: describeCost },
  counted("Tokens in", ({ usage }) => usage.input_tokens),
  counted("Tokens out", ({ usage }) => usage.output_tokens),
];

const PEOPLE: Column<UsageReport["people"][number]>[] = [
  { header: "Person", cell: ({ name }) => <span className="font-medium wrap-anywhere">{name}</span> },
  ...SPENT,
  counted("Asked", ({ approvals }) => approvals.asked),
  counted("Granted", ({ approvals }) => approvals.granted),
  counted("Denied", ({ approvals }) => approvals.denied),
  { header: "Median wait", numeric: true, cell: ({ approvals }) => formatWait(approvals.median_wait_ms) },
];

const MODELS: Column<UsageReport["models"][number]>[] = [
  { header: "Model", cell: ({ id }) => <span className="font-mono text-[0.8125rem] wrap-anywhere">{id}</span> },
  ...SPENT,
];

export function Tables({ people, models }: Pick<UsageReport, "people" | "models">): ReactNode {
  return (
    <>
      {people.length > 0 && (
        <Section title="By person" description="An approval counts for the person whose run asked for it.">
          <Table label="Usage by person" columns={PEOPLE} rows={people} rowKey={({ id }) => id} />
        </Section>
      )}
      {models.length > 0 && (
        <Section title="By model">
          <Table label="Usage by model" columns={MODELS} rows={models} rowKey={({ id }) => id} />
        </Section>
      )}
    </>
  );
}
