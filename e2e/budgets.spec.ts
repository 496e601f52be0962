import { button, conversation, openRun, shell } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

test("a price and a budget are set, a run stops at it, and Retry goes on", async ({ admin, member, model }) => {
  const { page } = admin;
  const dialog = page.getByRole("dialog");
  await admin.api.post("/v1/providers", { name: "Priced", base_url: model.url, models: [{ name: "priced" }] });
  await page.goto("/admin/models");
  await expect(page.getByRole("row", { name: /^priced/ })).toContainText("No price");
  await button(page, "Edit Priced").click();
  await dialog.getByLabel("Input price of priced").pressSequentially("1000.05");
  await dialog.getByLabel("Output price of priced").fill("0");
  await button(dialog, "Save provider").click();
  await expect(page.getByRole("row", { name: /^priced/ })).toContainText("$1000.05 / $0");

  const setBudget = async (amount) => {
    await button(page, `Actions for ${member.name}`).click();
    await page.getByRole("menuitem", { name: "Set budget" }).click();
    await dialog.getByLabel("Monthly budget").fill(amount);
    await button(dialog, "Set budget").click();
    await expect(page.getByText(`$${amount} a month`)).toBeVisible();
  };
  await page.goto("/admin/users");
  await setBudget("1.20");

  const usage = { input: 1000, output: 10 };
  model.script({ ...shell("pwd"), usage }, { ...shell("ls"), usage }, { text: "Finished.", usage });
  await openRun(member, "Begin.", { model: "priced" });
  await expect(conversation(member.page)).toContainText("83% used");
  await expect(conversation(member.page)).toContainText("Your monthly budget is used up: $2.00 of $1.20");
  await setBudget("10.00");
  const other = await member.page.context().newPage();
  await other.goto(member.page.url());
  await button(other, "Retry").dblclick();
  await expect(conversation(member.page)).toContainText("Finished.");
  await expect(member.page.getByTitle("What this session has cost")).toHaveText("$3.00");
  expect(model.requests).toHaveLength(3);

  await member.page.goto("/account");
  await expect(member.page.getByText("This month: $3.00 of a budget of $10.00")).toBeVisible();
  await button(member.page, "New token").click();
  await member.page.getByRole("dialog").getByLabel("Name").fill("nightly");
  await member.page.getByRole("dialog").getByLabel("Expires").selectOption("In 7 days");
  await button(member.page, "Create token").click();
  await member.page.getByText("Copy the token now").waitFor();
  await member.page.keyboard.press("Escape");
  await expect(member.page.getByRole("row", { name: /nightly/ })).toContainText(/in [67] days/);
  await page.goto("/admin");
  await expect(page.getByRole("row", { name: /^priced/ })).toContainText("$3.00");
});
