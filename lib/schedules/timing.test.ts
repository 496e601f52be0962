import { expect, test } from "vitest";
import { checkTiming, nextTime } from "./timing";

function times(cron, timezone, from, count) {
  const found = [new Date(from)];
  while (found.length <= count) found.push(nextTime({ cron, timezone }, found.at(-1)));
  return found.slice(1).map((time) => time.toISOString().slice(5, 16));
}

test.each([
  ["keeps its time of day", "0 9 * * *", "Europe/Berlin", "2027-03-27", ["03-27T08:00", "03-28T07:00"]],
  ["a skipped time still comes", "30 2 * * *", "Europe/Berlin", "2027-03-28", ["03-28T01:00", "03-29T00:30"]],
  ["a skipped midnight too", "0 0 * * *", "America/Santiago", "2027-09-05", ["09-05T04:00", "09-06T03:00"]],
  ["a repeated time comes once", "30 1 * * *", "America/New_York", "2027-11-07", ["11-07T05:30", "11-08T06:30"]],
  ["also if caught up in between", "30 1 * * *", "America/New_York", "2027-11-07T06:10Z", ["11-08T06:30"]],
  [
    "every hour is every hour",
    "0 * * * *",
    "Europe/Berlin",
    "2027-10-30T23:30Z",
    ["10-31T00:00", "10-31T01:00", "10-31T02:00"],
  ],
])("when the clocks change: %s", (_name, cron, timezone, from, expected) => {
  expect(times(cron, timezone, from, expected.length)).toEqual(expected);
});

test.each([
  ["every day", "UTC", /^cron: needs five fields/],
  ["", "UTC", /^cron: needs five fields/],
  ["* * * * * *", "UTC", /^cron: needs five fields/],
  ["2027-05-05T10:00:00", "UTC", /^cron: needs five fields/],
  ["@reboot", "UTC", /^cron: cannot be read/],
  ["61 * * * *", "UTC", /^cron: cannot be read: .*minute: 61/],
  ["0 0 30 2 *", "UTC", /^cron: names a day that never comes/],
  ["0 9 * * *", "Mars/Olympus", /^timezone: is not a time zone/],
  [null, "", /^timezone: is not a time zone/],
])("%j in %j is refused", (cron, timezone, message) => {
  expect(() => checkTiming({ cron, timezone })).toThrow(message);
});
