import type { ReactNode } from "react";
import { cn } from "@/app/ui/cn";
import { Card } from "@/app/ui/sections";
import type { UsageReport } from "@/lib/protocol/usage";

type Day = UsageReport["days"][number];

export interface Series {
  name: string;
  /** A background class. */
  colour: string;
  value(day: Day): number;
}

interface Props {
  title: string;
  days: Day[];
  /** Stacked from the bottom. */
  series: Series[];
  format(value: number): string;
  axisTop(largest: number): number;
  empty: string;
  className?: string;
}

const dayFormat = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const label = ({ date }: Day): string => dayFormat.format(new Date(date));

/** Stacked bars in plain markup, so that they need no script and fit any width. Screen readers get a table. */
export function DayChart({ title, days, series, format, axisTop, empty, className }: Props): ReactNode {
  const totalOf = (day: Day): number => series.reduce((sum, { value }) => sum + value(day), 0);
  const active = days.filter((day) => totalOf(day) > 0);
  const top = axisTop(Math.max(...days.map(totalOf)));
  const marked = days.filter((_, index) => [0, Math.floor(days.length / 2), days.length - 1].includes(index));

  return (
    <Card className={cn("relative flex flex-col gap-5", className)}>
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1">
        <h2 className="font-semibold">{title}</h2>
        <ul aria-hidden className="flex flex-wrap gap-x-3 text-xs text-muted">
          {series.map(({ name, colour }) => (
            <li key={name} className="flex items-center gap-1.5">
              <span className={cn("size-2 rounded-xs", colour)} />
              {name}
            </li>
          ))}
        </ul>
      </div>
      {active.length === 0 ? (
        <p className="grid h-46 place-items-center rounded-lg bg-sunken px-4 text-center text-muted">{empty}</p>
      ) : (
        <>
          <div aria-hidden className="mt-auto grid grid-cols-[auto_1fr] gap-2 text-xs text-muted tabular-nums">
            <div className="-my-2 flex flex-col items-end justify-between">
              <span>{format(top)}</span>
              <span>{format(top / 2)}</span>
              <span>0</span>
            </div>
            <div className="relative flex h-40 min-w-0 border-y border-b-line-strong before:absolute before:inset-x-0 before:top-1/2 before:border-t before:border-line">
              {days.map((day, index) => (
                <Bar key={day.date} {...{ day, series, format, top }} late={index >= days.length / 2} />
              ))}
            </div>
            <div className="col-start-2 flex justify-between">
              {marked.map((day) => (
                <span key={day.date}>{label(day)}</span>
              ))}
            </div>
          </div>
          <DayTable title={title} days={active} series={series} format={format} />
        </>
      )}
    </Card>
  );
}

type BarProps = Pick<Props, "series" | "format"> & { day: Day; top: number; late: boolean };

function Bar({ day, series, format, top, late }: BarProps): ReactNode {
  const present = series.filter(({ value }) => value(day) > 0);
  return (
    <div className="group relative flex min-w-0 flex-1 flex-col-reverse items-center hover:bg-hover/60">
      {present.map(({ name, colour, value }, index) => (
        <div
          key={name}
          style={{ height: `${(100 * value(day)) / top}%` }}
          className={cn("min-h-px w-[72%] max-w-10", colour, index === present.length - 1 && "rounded-t-xs")}
        />
      ))}
      <div
        className={cn(
          "pointer-events-none absolute top-1 z-10 mx-1 hidden rounded-lg border bg-surface px-2.5 py-2 whitespace-nowrap shadow-float group-hover:block",
          late ? "right-full" : "left-full",
        )}
      >
        <p className="font-medium text-ink">{label(day)}</p>
        {present.map(({ name, value }) => (
          <p key={name} className="flex justify-between gap-4">
            {name} <span className="text-ink">{format(value(day))}</span>
          </p>
        ))}
      </div>
    </div>
  );
}

function DayTable({ title, days, series, format }: Pick<Props, "title" | "days" | "series" | "format">): ReactNode {
  return (
    <div className="sr-only">
      <table aria-label={title}>
        <thead>
          <tr>
            <th>Day</th>
            {series.map(({ name }) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {days.map((day) => (
            <tr key={day.date}>
              <th scope="row">{label(day)}</th>
              {series.map(({ name, value }) => (
                <td key={name}>{format(value(day))}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
