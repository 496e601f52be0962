import { zipSync } from "fflate";
import { button, composer, conversation, openRun } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

const MAIN = Buffer.from("---\nname: invoices\ndescription: Checks <b>invoices</b>\n---\nAdd them up.\n");

test("a skill is written, uploaded, edited and deleted on its page", async ({ member: { page }, allowedErrors }) => {
  allowedErrors.push(/status of 409/);
  const dialog = page.getByRole("dialog");
  const rows = page.getByRole("list", { name: "Yours" }).getByRole("listitem");
  await page.goto("/skills");

  await button(page, "Write a skill").click();
  await dialog.getByLabel("Name").fill("invoices");
  await dialog.getByLabel("Description").fill("A first try");
  await dialog.getByLabel("Instructions").fill("Look at them.");
  await button(dialog, "Save").click();
  await expect(rows).toHaveText(["invoicesA first try"]);

  await button(page, "Upload").click();
  const buffer = Buffer.from(zipSync({ "invoices/SKILL.md": MAIN, "invoices/rates.csv": MAIN }));
  await dialog.getByLabel("File").setInputFiles({ name: "invoices.zip", mimeType: "application/zip", buffer });
  await button(dialog, "Upload").click();
  await expect(dialog.getByRole("alert")).toContainText("already has a skill named invoices");
  await dialog.getByLabel("Replace").check();
  await button(dialog, "Upload").click();
  await expect(rows).toHaveText(["invoicesChecks <b>invoices</b>"]);

  await button(page, "Edit invoices").click();
  await expect(dialog.getByLabel("Instructions")).toHaveValue("Add them up.");
  await expect(dialog).toContainText("rates.csv");
  await dialog.getByLabel("Name").fill("bills");
  await button(dialog, "Save").click();
  await button(page, "Delete bills").click();
  await button(dialog, "Delete").click();
  await expect(page.getByText("No skills yet")).toBeVisible();
});

test("a slash picks a skill by keyboard, and Escape closes the list without stopping the run", async ({
  member,
  model,
}) => {
  const { page, api } = member;
  for (const name of ["report", "review", "translate"])
    await api.post("/v1/skills", { name, description: `About ${name}`, instructions: `Steps of ${name}.` });
  const question = { name: "question", arguments: { question: "What next?" } };
  model.script({ calls: [question] }, { calls: [{ name: "skill", arguments: { name: "review" } }] }, "Reviewed.");
  await openRun(member);
  await expect(conversation(page)).toContainText("What next?");
  const options = page.getByRole("listbox", { name: "Skills" }).getByRole("option");

  await composer(page).pressSequentially("/");
  await expect(options).toHaveCount(3);
  await page.keyboard.press("Escape");
  await expect(options).toHaveCount(0);
  await page.keyboard.type("re");
  await expect(options).toHaveText([/^\/report/, /^\/review/]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(composer(page)).toHaveValue("/review ");
  await page.keyboard.type("this");
  await page.keyboard.press("Enter");

  await expect(conversation(page)).toContainText("Reviewed.");
  expect((await model.request(2)).results).toEqual([
    expect.stringContaining("/review this"),
    expect.stringContaining("Steps of review."),
  ]);
});
