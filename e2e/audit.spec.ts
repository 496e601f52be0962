import { readFile } from "node:fs/promises";
import { expect, test } from "./testing/fixtures";

test("an admin finds a denied call after its session is gone, exports it and verifies the log", async ({
  admin,
  member,
  model,
}) => {
  const secret = `sk-${"a".repeat(30)}`;
  await admin.api.post("/v1/rules", { action: "deny", tool: "shell", pattern: "deploy", scope: "team" });
  model.script(
    { calls: [{ name: "shell", arguments: { command: `deploy '<b>now</b>' ${secret}` } }] },
    "It was denied.",
  );
  const { sessionId, runId } = await member.api.startRun("Deploy it");
  await member.api.event(runId, "run.completed");
  await member.api.delete(`/v1/sessions/${sessionId}`);

  const { page } = admin;
  await page.goto("/admin/audit");
  await page.getByLabel("Verdict").selectOption("Deny");
  await page.getByRole("button", { name: "Filter" }).click();
  const rows = page.getByRole("table", { name: "Audit entries" }).locator("tbody tr");
  await expect(rows).toHaveCount(1);
  await expect(rows).toContainText("deploy '<b>now</b>' [masked]");
  await expect(rows).toContainText(member.name);

  await page.getByRole("button", { name: /^Open entry/ }).click();
  await expect(page.getByRole("dialog")).toContainText(sessionId);
  await page.keyboard.press("Escape");

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "CSV" }).click();
  const csv = await readFile(await (await download).path(), "utf8");
  expect(csv.trim().split("\r\n")).toEqual([expect.stringMatching(/^seq,at,/), expect.stringContaining("[masked]")]);
  expect(csv).not.toContain(secret);

  await page.getByRole("button", { name: "Verify" }).click();
  await expect(page.getByRole("dialog")).toContainText("The chain is whole");
});

test("one row says who approved an edited call, and days are the reader's own", async ({ admin, member, model }) => {
  await admin.api.post("/v1/rules", { action: "ask", tool: "shell", pattern: "touch", scope: "team" });
  model.script({ calls: [{ name: "shell", arguments: { command: "touch asked" } }] }, "Done.");
  const run = await member.api.ask("Go");
  await run.decide("once", { arguments: { command: "touch edited" }, comment: "A better name" });
  await run.end();
  const [{ at }] = (await admin.api.get(`/v1/audit?action=approval&session_id=${run.sessionId}`)).entries;

  // A zone in which that moment falls on another day than in UTC.
  const timezoneId = new Date(at).getUTCHours() < 11 ? "Etc/GMT+12" : "Etc/GMT-14";
  const { page } = admin;
  await (await page.context().newCDPSession(page)).send("Emulation.setTimezoneOverride", { timezoneId });
  await page.goto(`/admin/audit?session_id=${run.sessionId}`);
  const row = page.getByRole("row").filter({ hasText: "Approved" });
  for (const text of [`for ${member.name}`, "touch edited", "Edited from touch asked", "Team rule: ask shell touch"])
    await expect(row).toContainText(text);

  const showDay = async (day) => {
    for (const label of ["From", "To"]) await page.getByLabel(label, { exact: true }).fill(day);
    await page.getByRole("button", { name: "Filter" }).click();
  };
  await showDay(at.slice(0, 10));
  await expect(page.getByText("No entries match")).toBeVisible();
  const localDay = new Date(at).toLocaleDateString("en-CA", { timeZone: timezoneId });
  await showDay(localDay);
  await expect(row).toBeVisible();
  await expect(page.getByLabel("To", { exact: true })).toHaveValue(localDay);
});
