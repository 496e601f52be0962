import { readFile } from "node:fs/promises";
import { expect, test } from "./testing/fixtures";

const choose = async (page, pattern, item) => {
  await page.getByRole("button", { name: `Actions for ${pattern}` }).click();
  await page.getByRole("menuitem", { name: item }).click();
};
const rowOf = (page, pattern) => page.getByRole("row").filter({ hasText: pattern });

test("an admin backtests a rule, saves it, tries it, edits it and deletes it", async ({
  admin,
  member,
  model,
  allowedErrors,
}) => {
  model.script({ calls: [{ name: "shell", arguments: { command: "ls -la" } }] }, "Done.");
  await (await member.api.ask("Look around")).end();

  const { page } = admin;
  await page.goto("/admin/rules");
  await page.getByLabel("Try a call").fill("pwd && sh -c 'ls'");
  await expect(page.getByTestId("verdict")).toContainText("Ask");

  await page.getByRole("button", { name: "Add rule" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Pattern").fill("ls 'unclosed");
  allowedErrors.push(/status of 422/);
  await dialog.getByRole("button", { name: "Save rule" }).click();
  await expect(dialog.getByRole("alert")).toContainText("not valid bash");
  await dialog.getByLabel("Pattern").fill("ls");
  await dialog.getByLabel("Note").fill("<b>Use glob</b>");
  await dialog.getByLabel("Try it before you save").fill("ls src");
  await expect(dialog.getByTestId("verdict")).toContainText("Deny");
  await expect(dialog).toContainText("This rule decides it.");
  await dialog.getByRole("button", { name: "Backtest" }).click();
  await expect(dialog.getByRole("status")).toContainText("changed 1 of");
  await expect(dialog.getByRole("listitem")).toContainText("ls -la");
  await dialog.getByRole("button", { name: "Save rule" }).click();

  await expect(rowOf(page, "<b>Use glob</b>")).toContainText(admin.name);
  await expect(page.getByRole("list", { name: "Parts" }).getByRole("listitem")).toHaveText([
    /^Allowpwd/,
    /^Asksh -c/,
    /^Denyls/,
  ]);

  await page.getByRole("button", { name: "Add rule" }).click();
  await dialog.getByLabel("Pattern").fill("ls");
  allowedErrors.push(/status of 409/);
  await dialog.getByRole("button", { name: "Save rule" }).click();
  await expect(dialog.getByRole("alert")).toContainText("a team rule already");
  await dialog.getByRole("button", { name: "Cancel" }).click();

  await choose(page, "ls", "Edit");
  await dialog.getByLabel("Action").selectOption("ask");
  await dialog.getByLabel("Who decides").selectOption("2");
  await dialog.getByRole("button", { name: "Save rule" }).click();
  await expect(page.getByTestId("verdict")).toContainText("Needs 2 reviewers");

  await member.page.goto("/rules?scope=team");
  await expect(rowOf(member.page, "Use glob")).toContainText("2 reviewers");
  await expect(member.page.getByRole("button", { name: /^Actions for ls/ })).toHaveCount(0);

  await choose(page, "ls", "Disable");
  await expect(rowOf(page, "Use glob")).toContainText("Disabled");
  await choose(page, "ls", "Delete");
  await dialog.getByRole("button", { name: "Delete" }).click();
  await expect(rowOf(page, "Use glob")).toHaveCount(0);
});

test("a member imports a spreadsheet's file, and an admin promotes one rule and revokes another", async ({
  admin,
  member,
}) => {
  const { page } = member;
  const upload = (text) =>
    page
      .getByLabel("File", { exact: true })
      .setInputFiles({ name: "rules.csv", mimeType: "text/csv", buffer: Buffer.from(`\uFEFF${text}`, "utf16le") });
  await page.goto("/rules");
  await page.getByRole("button", { name: "Import" }).click();
  const dialog = page.getByRole("dialog");
  await upload("Action;Tool;Pattern\r\nallow;shell;make café\r\nsometimes;shell;cargo test *\r\n");
  await expect(dialog.getByRole("alert")).toContainText("Line 3: action");
  await expect(dialog.getByRole("button", { name: "Import", exact: true })).toBeDisabled();
  await upload("Action;Tool;Pattern\r\nallow;shell;make café\r\nallow;shell;cargo test *\r\n");
  await dialog.getByRole("button", { name: "Import 2 rules" }).click();
  await expect(rowOf(page, "make café")).toBeVisible();

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export" }).click();
  expect(JSON.parse(await readFile(await (await download).path(), "utf8")).rules).toHaveLength(2);

  await admin.page.goto("/admin/rules");
  await admin.page.getByRole("link", { name: "Personal" }).click();
  await expect(rowOf(admin.page, "make café")).toContainText(member.name);
  for (const [pattern, item, button] of [
    ["make café", "Promote to team", "Promote"],
    ["cargo test *", "Revoke", "Revoke"],
  ]) {
    await choose(admin.page, pattern, item);
    await admin.page.getByRole("dialog").getByRole("button", { name: button }).click();
    await expect(admin.page.getByRole("dialog")).toHaveCount(0);
    await expect(rowOf(admin.page, pattern)).toHaveCount(0);
  }
  expect((await member.api.get("/v1/rules")).rules).toMatchObject([{ pattern: "make café", scope: "team" }]);
});

test("a member makes their rules match Claude Code's settings, and sees a rule that was added meanwhile first", async ({
  member: { page, api },
  allowedErrors,
}) => {
  await api.post("/v1/rules/import", {
    text: "action,tool,pattern,enabled,note\nallow,shell,git push *\ndeny,read,.env,no\nallow,shell,make,,Ours",
  });
  const permissions = {
    allow: ["Bash(make)", "Edit(src/**)", "WebSearch"],
    deny: ["Bash(git push:*)", "Read(./.env)", "Read(~/.ssh/**)"],
    defaultMode: "plan",
  };
  await page.goto("/rules");
  await page.getByRole("button", { name: "Import" }).click();
  const dialog = page.getByRole("dialog");
  const listed = (name) => dialog.getByRole("list", { name, exact: true }).getByRole("listitem");
  await dialog.getByLabel("File", { exact: true }).setInputFiles({
    name: "settings.json",
    mimeType: "application/json",
    buffer: Buffer.from(JSON.stringify({ permissions })),
  });
  await expect(listed("Edits that adding leaves out")).toHaveText([/make.*Note: “Ours” now, none in the file/]);
  await expect(listed("No equivalent here")).toHaveCount(3);

  await dialog.getByLabel("Make the rules match this file").check();
  await expect(listed("Will be changed")).toHaveText([
    /make/,
    /Action: allow now, deny in/,
    /State: disabled now, enabled in/,
  ]);
  await api.post("/v1/rules", { action: "ask", tool: "shell", pattern: "deploy" });
  allowedErrors.push(/status of 409/);
  await dialog.getByRole("button", { name: "Match the file" }).click();
  await expect(dialog.getByRole("alert")).toContainText("changed since the preview");
  await expect(listed("Will be removed")).toHaveText([/deploy/]);
  await dialog.getByRole("button", { name: "Match the file" }).click();
  await expect(rowOf(page, "git push *")).toContainText("Deny");
  await expect(page.getByRole("table", { name: "Rules" }).locator("tbody tr")).toHaveCount(4);
});

test("a starter pack adds rules that can be searched", async ({ admin: { page } }) => {
  await page.goto("/admin/rules");
  await page.getByRole("button", { name: "Starter packs" }).click();
  const pack = page.getByRole("region", { name: "Git history" });
  await pack.getByRole("button", { name: /^Add/ }).click();
  await expect(pack.getByText("Added")).toBeVisible();
  await page.keyboard.press("Escape");

  await page.getByLabel("Search rules").fill("filter-");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("table", { name: "Rules" }).locator("tbody tr")).toHaveCount(2);
});
