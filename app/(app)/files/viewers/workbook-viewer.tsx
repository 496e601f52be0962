import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { Waiting } from "@/app/ui/waiting";
import { Grid } from "./grid";
import { useDocument } from "./read-aside";
import { NoPreview, Shortfall, type ViewerProps } from "./viewer";

export default function WorkbookViewer({ file, label }: ViewerProps): ReactNode {
  const { data, ...loading } = useDocument("workbook", file);
  if (!data) return <Waiting {...loading} />;
  if ("problem" in data) return <NoPreview>{data.problem}</NoPreview>;
  const { sheets, hasDrawings } = data.content;
  return (
    <Tabs.Root
      defaultValue={String(
        Math.max(
          sheets.findIndex(({ isHidden }) => !isHidden),
          0,
        ),
      )}
      className="flex min-h-0 flex-1 flex-col"
    >
      <Tabs.List aria-label="Sheets" className="flex shrink-0 gap-1 overflow-x-auto border-b px-3 py-2">
        {sheets.map(({ name, isHidden }, index) => (
          <Tabs.Trigger
            key={name}
            value={String(index)}
            className="h-7 shrink-0 rounded-lg px-2.5 text-[0.8125rem] font-medium text-muted hover:text-ink data-[state=active]:bg-accent-soft data-[state=active]:text-accent"
          >
            {name}
            {isHidden && " (hidden)"}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {sheets.map(({ name, columns, rows, notes }, index) => (
        <Tabs.Content
          key={name}
          value={String(index)}
          tabIndex={-1}
          className="flex min-h-0 flex-1 flex-col outline-none data-[state=inactive]:hidden"
        >
          <Shortfall notes={[...notes, hasDrawings && "Download the workbook to see its charts and pictures."]} />
          {rows.length === 0 ? (
            <NoPreview>This sheet has no cells.</NoPreview>
          ) : (
            <Grid
              label={label}
              header={columns.map((text) => ({ text }))}
              rows={rows}
              cellsOf={({ cells }) => columns.map((_, column) => cells[column] ?? { text: "" })}
              numberOf={({ number }) => number}
            />
          )}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
