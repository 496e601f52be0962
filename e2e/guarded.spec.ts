import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { violations } from "./testing/axe";
import { button, cards, conversation, openRun, shell, visit } from "./testing/chat";
import { test as base, expect } from "./testing/fixtures";

const FILES = { "data/a.csv": "alpha\n", "data/b.csv": "beta\n", "notes.txt": "one\ntwo\nthree\n" };
const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

const test = base.extend({
  /** Makes a server directory with these files, and gives the fields of a guarded session in it. */
  folderWith: async ({ server }, use) => {
    const root = mkdtempSync(join(tmpdir(), "holdpoint-held-"));
    await use(async (files = FILES) => {
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), text);
      }
      const { id } = await server.api.post("/v1/workspaces", { name: root, path: root });
      return { root, has: (path) => existsSync(join(root, path)), session: { mode: "guarded", workspace_id: id } };
    });
    rmSync(root, { recursive: true });
  },
});

const rows = (within) => within.getByRole("list", { name: "Files" }).getByRole("listitem");

test("a held change outlasts a reload, lands once from either tab, and can be restored", async ({
  member,
  model,
  folderWith,
}) => {
  const { page } = member;
  const { root, has, session } = await folderWith();
  model.script(shell("echo four >> notes.txt"), shell("echo tidied; echo ran >> log; rm -r data"), "Done.");
  const { sessionId } = await openRun(member, "Tidy up.", session);
  await expect(cards(page)).toContainText("Deletes 2 files in data/, 11 bytes, that git does not hold");
  await expect(conversation(page)).toContainText("Changed notes.txt");

  await page.reload();
  await expect(cards(page)).toContainText("It ran on a copy. Nothing has changed yet.");
  await expect(rows(cards(page))).toHaveText([/a.csv.*Deleted.*alpha/, /b.csv.*Deleted$/, /log.*Added$/]);
  await expect(button(cards(page), "Approve")).toBeEnabled();
  await expect(button(cards(page), "Edit")).toHaveCount(0);
  await cards(page).locator("summary").click();
  await expect(cards(page).getByRole("region", { name: "Output" })).toContainText("tidied");
  expect(await violations(page)).toEqual([]);
  expect([has("data/a.csv"), has("log")]).toEqual([true, false]);

  const second = await page.context().newPage();
  await visit(second, sessionId);
  await button(cards(second), "Approve").dblclick();
  for (const tab of [second, page]) {
    await tab.bringToFront();
    await expect(conversation(tab)).toContainText("Added log and deleted 2 files in data/");
    await expect(cards(tab)).toHaveCount(0);
  }
  expect([has("data"), readFileSync(join(root, "log"), "utf8")]).toEqual([false, "ran\n"]);

  await button(page, "4 files changed").click();
  await button(page, /^data\/b.csv/).click();
  await expect(page.getByRole("region", { name: "Changed files" })).toContainText("beta");
  await button(page, "Restore all").click();
  await expect(page.getByText("Restored 4 files.")).toBeVisible();
  expect([has("data/b.csv"), has("log")]).toEqual([true, false]);
});

test("a denial and a conflict both say that nothing landed, and Remember lets the next one land", async ({
  member,
  model,
  folderWith,
}) => {
  const { page } = member;
  const { root, has, session } = await folderWith();
  const write = { calls: [{ name: "write", arguments: { file_path: "notes.txt", content: "new\n" } }] };
  model.script(write, shell("rm notes.txt"), shell("rm data/a.csv"), shell("rm data/b.csv"), "Done.");
  await openRun(member, "Tidy up.", session);
  await expect(cards(page)).toContainText("Replaces most of notes.txt");
  await expect(cards(page)).not.toContainText("ran on a copy");
  await expect(button(cards(page), "Edit")).toHaveCount(0);
  await button(cards(page), "Deny").click();

  await expect(cards(page)).toContainText("Deletes notes.txt");
  writeFileSync(join(root, "notes.txt"), "A colleague was here.\n");
  await button(cards(page), "Approve").click();
  await expect(page.getByText("None of its changes landed")).toHaveCount(2);

  await button(cards(page), "Remember").click();
  await page.getByRole("menuitem", { name: /^Approve any change in this folder for this session/ }).click();
  await expect(conversation(page)).toContainText("Deleted data/b.csv");
  expect([has("notes.txt"), has("data/a.csv")]).toEqual([true, false]);
});

test("on a phone, hundreds of files fit one screen, and any of them can be found", async ({
  signIn,
  model,
  folderWith,
  allowedErrors,
}) => {
  allowedErrors.push(/ERR_FAILED/);
  const member = await signIn("member", "Member", PHONE);
  const { page } = member;
  const names = Array.from({ length: 300 }, (_, n) => `data/${n < 220 ? "raw" : "clean"}/${n}.csv`);
  const { session } = await folderWith(Object.fromEntries(names.map((name, n) => [name, `value ${n}\n`])));
  model.script(shell("rm -r data"));
  await openRun(member, "Tidy up.", session);
  await expect(rows(cards(page))).toHaveText([/raw\/ 220 files/, /clean\/ 80 files/, /See all 300 files/]);
  await expect(cards(page)).toBeInViewport({ ratio: 0.99 });

  // On a screen that is shorter than the card, the sentence stays in view with the buttons, and nothing covers it.
  await page.setViewportSize({ width: 390, height: 560 });
  await expect(rows(cards(page)).first()).toBeInViewport();
  await button(page, "Go to the end").tap();
  await expect(button(cards(page), "Approve")).toBeInViewport();
  const sentence = cards(page).getByText("Deletes 300 files");
  await expect(sentence).toBeInViewport({ ratio: 1 });
  const [title, lead] = [await cards(page).getByRole("heading").boundingBox(), await sentence.boundingBox()];
  expect(lead.y).toBeGreaterThanOrEqual(title.y + title.height);
  await page.setViewportSize(PHONE.viewport);

  const dialog = page.getByRole("dialog");
  await page.route("**/files?*", (route) => route.abort(), { times: 1 });
  await button(page, /^data\/raw/).click();
  await expect(dialog).toBeFocused();
  await button(dialog, "Try again").click();
  await expect(dialog).toContainText("1–100 of 220 files");
  await button(dialog, "Next page").click();
  await button(dialog, "Next page").click();
  await expect(rows(dialog)).toHaveCount(20);
  await dialog.getByRole("searchbox").fill("299");
  await button(dialog, /^data\/clean\/299.csv/).click();
  await expect(dialog).toContainText("value 299");
  expect(await violations(page)).toEqual([]);

  await page.keyboard.press("Escape");
  await expect(dialog).toHaveCount(0);
  await expect(button(cards(page), "Approve")).toBeEnabled();
});

test("a reviewer decides in the inbox, though the answer is lost, and the audit log names the files", async ({
  member,
  admin,
  model,
  folderWith,
  allowedErrors,
}) => {
  allowedErrors.push(/ERR_FAILED/);
  const { has, session } = await folderWith({ "ledger/<b>2030<b>.csv": "total\n" });
  await admin.api.post("/v1/rules", {
    scope: "team",
    action: "ask",
    tool: "write",
    pattern: "ledger/**",
    reviewers: 1,
  });
  model.script(shell("find . -type f | xargs unlink"), "Done.");
  const { sessionId } = await openRun(member, "Tidy the books.", session);
  await expect(cards(member.page)).toContainText("ledger/**");
  await expect(button(cards(member.page), "Approve")).toHaveCount(0);

  const { page } = admin;
  await page.goto("/inbox");
  await expect(cards(page)).toContainText(/Deletes ledger\/<b>2030<b>.csv.*total.*Tidy the books/);
  await page.route("**/inbox", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(cards(page), "Approve").click();
  await expect(cards(page)).toHaveCount(0);
  await expect(conversation(member.page)).toContainText("Approved by Admin");
  await expect.poll(() => has("ledger/<b>2030<b>.csv")).toBe(false);

  await page.goto(`/admin/audit?session_id=${sessionId}&action=approval.decided`);
  const row = page.getByRole("row", { name: /Deletes ledger/ });
  // A click before the page has hydrated does nothing.
  await expect(async () => {
    if (await page.getByRole("dialog").isHidden()) await row.getByRole("button").click({ timeout: 1000 });
    await expect(rows(page.getByRole("dialog"))).toHaveText([/2030.*Deleted/], { timeout: 2000 });
  }).toPass();
});
