import { Cron } from "croner";
import cronstrue from "cronstrue";
import { AppError } from "@/lib/protocol/errors";
import type { Times, Timing } from "@/lib/protocol/schedules";

const TIMES_SHOWN = 3;

const cronOf = ({ cron, timezone }: Timing): Cron => new Cron(cron, { timezone, mode: "5-part" });

/** A time of day that the clocks skip comes at the end of the gap, and one that they repeat comes once. */
export function nextTime(timing: Timing, after: Date): Date | null {
  return cronOf(timing).nextRun(after);
}

export function timesOf(timing: Timing): Times {
  return {
    description: cronstrue.toString(timing.cron, { use24HourTimeFormat: true, throwExceptionOnParseError: false }),
    next_times: cronOf(timing)
      .nextRuns(TIMES_SHOWN)
      .map((time) => time.toISOString()),
  };
}

export function localTime(time: Date, timeZone: string): string {
  return time.toLocaleString("en-GB", { timeZone, dateStyle: "full", timeStyle: "short" });
}

function problemWithZone(timezone: string): string | undefined {
  try {
    localTime(new Date(), timezone);
  } catch {
    return "is not a time zone's name, such as Europe/Berlin or UTC";
  }
}

function problemWithCron({ cron, timezone }: Timing): string | undefined {
  // The library would also take a date, for a job that runs once.
  if (!/^(@\w+|\S+(\s+\S+){4})$/.test(cron) || cron.includes(":"))
    return "needs five fields: minute, hour, day of the month, month and day of the week";
  try {
    if (!nextTime({ cron, timezone }, new Date())) return "names a day that never comes";
  } catch (error) {
    return `cannot be read: ${(error as Error).message.replace(/^Cron\w+: /, "")}`;
  }
}

export function checkTiming({ cron, timezone }: { cron: string | null; timezone: string }): void {
  const refuse = (path: string, message: string | undefined): void => {
    if (message) throw new AppError("validation", `${path}: ${message}`, [{ path, message }]);
  };
  refuse("timezone", problemWithZone(timezone));
  if (cron !== null) refuse("cron", problemWithCron({ cron, timezone }));
}
