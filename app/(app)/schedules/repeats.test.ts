import { expect, test } from "vitest";
import { cronOf, repeatOf } from "./repeats";

test.each([
  ["30 7 * * 1-5", "weekdays"],
  ["0 0 * * *", "daily"],
  ["5 23 * * 0", "weekly"],
  ["0 9 1 * *", "monthly"],
  ["0 * * * *", "hourly"],
  ["*/10 9 * * *", "custom"],
  ["0 9 * * 7", "custom"],
  [null, "never"],
])("%j opens as %s, and is saved as it was", (cron, every) => {
  expect(repeatOf(cron).every).toBe(every);
  expect(cronOf(repeatOf(cron))).toBe(cron);
});
