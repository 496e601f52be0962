import { FAULTS } from "./faults/fleet";
import { runFaultTest } from "./faults/scenario";
import { expect, test } from "./testing/fixtures";

// Under Playwright's own `test`, this long file would run last, while the other workers stand idle.
test("every promise holds through one fault of each kind", async () => {
  test.setTimeout(600_000);
  const { violations, tally } = await runFaultTest({ seed: "short", runs: 70, faults: FAULTS.length });
  expect(violations).toEqual([]);
  expect(tally["calls ok"]).toBeGreaterThan(0);
  expect(tally["subagents ok"]).toBeGreaterThan(0);
  expect(tally["schedules fired by schedule"]).toBeGreaterThan(0);
  expect(tally["schedules fired by trigger"]).toBeGreaterThan(0);
  expect(tally["change sets held"]).toBeGreaterThan(0);
  expect(tally["change sets landed"]).toBeGreaterThan(0);
  expect(tally["requests sent after their hold"]).toBeGreaterThan(0);
  expect(tally["requests ok"]).toBeGreaterThan(tally["requests sent after their hold"]);
  expect(tally["run.interrupted"]).toBeGreaterThan(0);
});
