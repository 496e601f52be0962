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
