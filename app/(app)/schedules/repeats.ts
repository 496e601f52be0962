export const REPEATS = {
  weekdays: "Every weekday",
  daily: "Every day",
  weekly: "Every week",
  monthly: "On the 1st of every month",
  hourly: "Every hour",
  custom: "By a cron expression",
  never: "Only by hand, or by a trigger",
};

/** A timetable as the form holds it. What `every` does not need is kept, in case it changes back. */
export interface Repeat {
  every: keyof typeof REPEATS;
  /** As `07:30`. */
  time: string;
  /** 0 is Sunday. */
  weekday: string;
  expression: string;
}

export const FIRST_REPEAT: Repeat = { every: "weekdays", time: "07:00", weekday: "1", expression: "" };

export function cronOf({ every, time, weekday, expression }: Repeat): string | null {
  const [hour, minute] = time.split(":").map(Number);
  return {
    weekdays: `${minute} ${hour} * * 1-5`,
    daily: `${minute} ${hour} * * *`,
    weekly: `${minute} ${hour} * * ${weekday}`,
    monthly: `${minute} ${hour} 1 * *`,
    hourly: "0 * * * *",
    custom: expression,
    never: null,
  }[every];
}

export function repeatOf(cron: string | null): Repeat {
  const [, minute, hour] = /^([1-5]?\d) (1?\d|2[0-3]) /.exec(cron ?? "") ?? [];
  const time = minute && hour ? `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` : FIRST_REPEAT.time;
  const parts = { time, weekday: / ([0-6])$/.exec(cron ?? "")?.[1] ?? FIRST_REPEAT.weekday, expression: cron ?? "" };
  const every = (Object.keys(REPEATS) as Repeat["every"][]).find((every) => cronOf({ ...parts, every }) === cron);
  return { ...parts, every: every ?? "custom" };
}
