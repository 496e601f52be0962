import type { Page } from "@playwright/test";
import { button } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

test.beforeEach(({ allowedErrors }) => void allowedErrors.push(/status of 422/));

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });

async function expectProblem(page: Page, label: string, text: string | RegExp) {
  await expect(field(page, label)).toHaveAccessibleDescription(text);
  await expect(field(page, label)).toHaveAttribute("aria-invalid", "true");
}

test("each problem stands beside its field, under its label, until it is mended", async ({ admin: { page } }) => {
  const [timeout, folders] = ["Deny unanswered calls after", "Extra read-only folders in the sandbox"];
  await page.goto("/admin/settings");
  await expect(button(page, "Save settings")).toBeEnabled();
  await field(page, timeout).fill("400");
  await field(page, folders).fill("/opt\ntools");
  await button(page, "Save settings").click();
  await expectProblem(page, timeout, `${timeout}: must be at most 365 days.`);
  await expectProblem(page, folders, `${folders}, entry 2: must start with /.`);
  await expect(field(page, timeout)).toBeFocused();
  await expect(field(page, timeout)).toBeInViewport();
  await expect(page.getByRole("main").getByRole("alert")).toHaveCount(2);

  await field(page, folders).fill("");
  await expect(field(page, folders)).toHaveAccessibleDescription(/^One absolute path a line/);
  // This mends the first field without touching it.
  await field(page, "Unit of time").selectOption("hours");
  await button(page, "Save settings").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await expect(page.getByRole("main").getByRole("alert")).toHaveCount(0);
});

test("dialogs find the field, however the request names it", async ({ admin: { page }, model }) => {
  for (const [path, opener, submit, typed, label, text] of [
    [
      "/admin/mcp",
      "Add server",
      "Save and connect",
      { Name: "a", Address: "ftp://127.0.0.1" },
      "Address",
      "must start with",
    ],
    [
      "/admin/mcp",
      "Add server",
      "Save and connect",
      { Name: "a", Address: model.url, Headers: "no" },
      "Headers",
      "line 1",
    ],
    [
      "/admin/models",
      "Add provider",
      "Test connection",
      { "Base URL": model.url, "API key": "a b" },
      "API key",
      "must be plain",
    ],
    ["/admin/models", "Add provider", "Save provider", { "Base URL": model.url }, "Model name", "add at least one"],
    ["/admin/rules", "Add rule", "Save rule", { Pattern: "echo '" }, "Pattern", "is not valid bash"],
    ["/account", "New token", "Create token", { Name: " " }, "Name", "must not be empty"],
  ]) {
    await page.goto(path);
    const dialog = page.getByRole("dialog");
    await expect(async () => {
      if (await dialog.isHidden()) await button(page, opener).first().click({ timeout: 1000 });
      await expect(dialog).toBeVisible({ timeout: 1000 });
    }).toPass();
    for (const [name, value] of Object.entries(typed)) await field(dialog, name).fill(value);
    await button(dialog, submit).click();
    await expectProblem(dialog, label, new RegExp(`^${label}: ${text}`));
    await expect(dialog.getByRole("alert")).toHaveCount(1);
  }
});
