import type { Key, ReactNode } from "react";
import { cn } from "./cn";

export interface Column<Row> {
  header: string;
  cell(row: Row): ReactNode;
  /** A column of buttons: set to the right, with a header that only screen readers get. */
  actions?: boolean;
  /** Set to the right, in digits of equal width. */
  numeric?: boolean;
  className?: string;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey(row: Row): Key;
}

/** Where there is little room, each row becomes a stack of labelled values. */
export function Table<Row>({ label, columns, rows, rowKey }: TableProps<Row>): ReactNode {
  return (
    <div className="@container relative overflow-x-auto rounded-xl border bg-surface shadow-card">
      <table aria-label={label} className="w-full text-left @max-xl:block">
        <thead className="border-b text-xs text-muted @max-xl:sr-only">
          <tr>
            {columns.map(({ header, actions, numeric }) => (
              <th key={header} className={cn("px-4 py-2.5 font-medium whitespace-nowrap", numeric && "text-right")}>
                <span className={cn(actions && "sr-only")}>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y @max-xl:block">
          {rows.map((row) => (
            <tr key={rowKey(row)} className="@max-xl:block @max-xl:py-2.5">
              {columns.map(({ header, cell, actions, numeric, className }) => (
                <td
                  key={header}
                  data-label={actions ? "" : header}
                  className={cn(
                    "px-4 py-2.5 @max-xl:flex @max-xl:w-auto @max-xl:max-w-none @max-xl:items-baseline @max-xl:gap-3 @max-xl:py-1 @max-xl:before:w-20 @max-xl:before:shrink-0 @max-xl:before:font-sans @max-xl:before:text-xs @max-xl:before:text-muted @max-xl:before:content-[attr(data-label)]",
                    numeric && "tabular-nums @xl:text-right",
                    actions && "w-0 py-1.5",
                    className,
                  )}
                >
                  <div
                    className={cn("min-w-0 wrap-break-word", actions && "flex flex-1 items-center justify-end gap-1")}
                  >
                    {cell(row)}
                  </div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
