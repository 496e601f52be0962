import { expect, test } from "vitest";
import { axisTop, durationAxisTop } from "./scale";

test.each([
  [0, 2],
  [1, 2],
  [3, 4],
  [5, 6],
  [17, 20],
  [29, 30],
  [1_240_000, 1_600_000],
])("an axis for %d reaches %d", (largest, top) => {
  expect(axisTop(largest)).toBe(top);
});

test.each([
  [300, 2000],
  [45_000, 50_000],
  [95_000, 120_000],
  [17 * 60_000, 20 * 60_000],
  [70 * 60_000, 120 * 60_000],
  [23 * 3_600_000, 48 * 3_600_000],
])("an axis for %d ms reaches %d ms", (largest, top) => {
  expect(durationAxisTop(largest)).toBe(top);
});
