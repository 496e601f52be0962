import { expect, test } from "@playwright/test";
import { FAULTS } from "./faults/fleet";
import { runFaultTest } from "./faults/scenario";

test("every promise holds through one fault of each kind", async () => {
  test.setTimeout(600_000);
  const { violations, tally } = await runFaultTest({ seed: "short", runs: 70, faults: FAULTS.length });
  expect(violations).toEqual([]);
  expect(tally["calls ok"]).toBeGreaterThan(0);
  expect(tally["run.interrupted"]).toBeGreaterThan(0);
});
