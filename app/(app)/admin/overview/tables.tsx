import type { ReactNode } from "react";
import { Section } from "@/app/ui/sections";
import { type Column, Table } from "@/app/ui/table";
import type { Usage } from "@/lib/protocol/common";
import type { UsageReport } from "@/lib/protocol/usage";
import { formatWait } from "./totals";

function counted<Row>(header: string, count: (row: Row) => number): Column<Row> {
  return { header, numeric: true, cell: (row) => count(row).toLocaleString("en") };
}

const TOKENS = [
  counted<{ usage: Usage }>("Tokens in", ({ usage }) => usage.input_tokens),
  counted<{ usage: Usage }>("Tokens out", ({ usage }) => usage.output_tokens),
];

const PEOPLE: Column<UsageReport["people"][number]>[] = [
  { header: "Person", cell: ({ name }) => <span className="font-medium wrap-anywhere">{name}</span> },
  ...TOKENS,
  counted("Asked", ({ approvals }) => approvals.asked),
  counted("Granted", ({ approvals }) => approvals.granted),
  counted("Denied", ({ approvals }) => approvals.denied),
  { header: "Median wait", numeric: true, cell: ({ approvals }) => formatWait(approvals.median_wait_ms) },
];

const MODELS: Column<UsageReport["models"][number]>[] = [
  { header: "Model", cell: ({ id }) => <span className="font-mono text-[0.8125rem] wrap-anywhere">{id}</span> },
  ...TOKENS,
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
