import type { ReactNode } from "react";

const FORMAT = { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" } as const;

/** In the schedule's own zone, which is the one that its timetable is written in. */
export function NextTimes({ times, timeZone }: { times: string[]; timeZone: string }): ReactNode {
  const format = new Intl.DateTimeFormat("en-GB", { ...FORMAT, timeZone });
  const words = (time: string): string => {
    const part = Object.fromEntries(format.formatToParts(new Date(time)).map(({ type, value }) => [type, value]));
    const isFar = Date.parse(time) - Date.now() > 300 * 24 * 60 * 60 * 1000;
    const year = isFar ? ` ${new Date(time).toLocaleDateString("en-GB", { year: "numeric", timeZone })}` : "";
    return `${part.weekday} ${part.day} ${part.month}${year}, ${part.hour}:${part.minute}`;
  };
  return (
    <ul aria-label="Next times" className="flex flex-wrap gap-1.5">
      {times.map((time) => (
        <li key={time} className="rounded-md bg-hover px-2 py-0.5 text-[0.8125rem] tabular-nums">
          <time dateTime={time}>{words(time)}</time>
        </li>
      ))}
    </ul>
  );
}
