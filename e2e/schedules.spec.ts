import { button, cards, conversation, shell } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

test("a schedule is made, run, triggered and removed, and a second tab follows", async ({
  signIn,
  model,
  allowedErrors,
}) => {
  allowedErrors.push(/status of (409|422)/);
  const { page } = await signIn("member", "Member", { timezoneId: "Europe/Berlin" });
  const dialog = page.getByRole("dialog");
  const card = page.getByRole("group", { name: "Morning <b>report</b>" });
  const choose = async (item: string) => {
    await button(card, /^Actions for/).click();
    await page.getByRole("menuitem", { name: item }).click();
  };
  model.script(shell("touch report"), "Written.", "Looked into it.");
  await page.goto("/schedules");

  await button(page, "New schedule").click();
  await dialog.getByLabel("Name").fill("Morning <b>report</b>");
  await dialog.getByLabel("Task").fill("Summarise the orders.");
  await dialog.getByLabel("Mode", { exact: true }).selectOption("Ask first");
  await expect(dialog.getByRole("listitem")).toHaveText(Array(3).fill(/^(Mon|Tue|Wed|Thu|Fri) .*, 07:00$/));
  await dialog.getByLabel("Repeats").selectOption("By a cron expression");
  await dialog.getByLabel("Expression").fill("0 25 * * *");
  await expect(dialog.getByRole("status")).toContainText("hour: 25");
  await dialog.getByLabel("Expression").fill("0 3 29 2 *");
  await button(dialog, "Save").click();
  await expect(card).toContainText("At 03:00, on day 29 of the month, only in February (Europe/Berlin)");

  const other = await page.context().newPage();
  await other.goto("/schedules");
  await button(other, "Run now").click();
  await expect(cards(other)).toContainText("touch report");
  await expect(card).toContainText("Waiting");
  await button(card, "Run now").click();
  await expect(dialog.getByRole("alert")).toContainText("last run has not ended");
  await button(dialog, "Close").click();
  await button(cards(other), "Approve").click();
  await expect(card).toContainText("Done");

  await choose("Trigger address");
  await button(dialog, "Make one").click();
  const address = await dialog.getByText("/v1/triggers/").textContent();
  await button(dialog, "Done").click();
  const answer = await fetch(`${address}`, { method: "POST", body: "Build 12 failed" });
  expect(answer.status).toBe(202);
  await card.getByRole("link", { name: "History" }).click();
  const rows = page.getByRole("table", { name: "History" }).locator("tbody tr");
  await expect(rows).toHaveText([/Its trigger.*Done/, /You.*Done/]);
  await other.goto(`/sessions/${(await answer.json()).session_id}`);
  await expect(conversation(other)).toContainText("trigger.txt");

  await choose("Turn off");
  await expect(card.getByRole("list", { name: "Next times" })).toBeHidden();
  await choose("Remove");
  await button(dialog, "Remove").click();
  await expect(page.getByText("No schedules yet")).toBeVisible();
});
