// biome-ignore-all lint/suspicious/noArrayIndexKey: a sheet's rows and columns never move
import { type ReactNode, useState } from "react";
import { Scroller } from "@/app/(app)/files/panel-parts";
import { Button } from "@/app/ui/button";
import { cn } from "@/app/ui/cn";
import { plural } from "@/app/ui/format";
import type { Cell } from "@/lib/text/documents/workbook";

const ROWS_AT_A_TIME = 200;
const CELL = "max-w-80 border-b px-3 py-1.5 align-top";
const MARGIN = "w-px border-r bg-sunken text-right font-normal text-muted tabular-nums";

interface GridProps<Row> {
  label: string;
  caption?: string;
  header: Cell[] | null;
  rows: Row[];
  cellsOf(row: Row): Cell[];
  numberOf?(row: Row): number;
  /** How many rows the file has, if that is more than `rows`. */
  count?: number;
  /** The file has more rows than were counted. */
  isCut?: boolean;
}

export function Grid<Row>({
  label,
  caption,
  header,
  rows,
  cellsOf,
  numberOf,
  count = rows.length,
  isCut,
}: GridProps<Row>): ReactNode {
  const [wanted, setWanted] = useState(ROWS_AT_A_TIME);
  const shown = rows.slice(0, wanted);
  return (
    <>
      <Scroller label={label} className="p-0">
        <table className="w-max min-w-full border-separate border-spacing-0 text-left text-[0.8125rem]">
          {caption && (
            <caption className="border-b px-3 py-3 text-left font-medium whitespace-pre-line">{caption}</caption>
          )}
          {header && (
            <thead className="sticky top-0 bg-sunken">
              <tr>
                {numberOf && <td className={cn(CELL, MARGIN)} />}
                {header.map(({ text, isNumber }, column) => (
                  <th
                    key={column}
                    scope="col"
                    className={cn(
                      CELL,
                      "font-medium",
                      isNumber && "text-right",
                      numberOf && "text-center font-normal text-muted",
                    )}
                  >
                    {text || <span className="sr-only">Column {column + 1}</span>}
                  </th>
                ))}
              </tr>
            </thead>
          )}
          <tbody>
            {shown.map((row, index) => (
              <tr key={index} className="hover:bg-hover">
                {numberOf && (
                  <th scope="row" className={cn(CELL, MARGIN)}>
                    {numberOf(row)}
                  </th>
                )}
                {cellsOf(row).map(({ text, exact, isNumber, isUncalculated }, column) => (
                  <td
                    key={column}
                    title={exact}
                    className={cn(
                      CELL,
                      "whitespace-pre-wrap wrap-break-word",
                      numberOf && "border-r",
                      isNumber && "text-right tabular-nums",
                      isUncalculated && "font-mono text-xs/5 text-muted",
                    )}
                  >
                    {text}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      <div className="flex min-h-10 shrink-0 items-center justify-between gap-2 border-t px-3 py-1 text-xs text-muted">
        {(shown.length < count || isCut) && `${shown.length.toLocaleString("en")} of ${isCut ? "more than " : ""}`}
        {plural(count, "row")}
        {shown.length < rows.length && (
          <Button size="sm" variant="ghost" onClick={() => setWanted(wanted + ROWS_AT_A_TIME)}>
            Show more
          </Button>
        )}
      </div>
    </>
  );
}
