import { readFile } from "node:fs/promises";
import { button, cards, composer, conversation, openRun, send, shell } from "./testing/chat";
import { expect, logIn, test } from "./testing/fixtures";

test("the sidebar searches, renames and deletes", async ({ member, model, allowedErrors }) => {
  // The open session's stream may ask once more before the page has left it.
  allowedErrors.push(/status of 404/);
  const { page } = member;
  model.respond(() => "Noted.");
  await member.api.startRun("About walruses.", { title: "Other" });
  await openRun(member);
  const sidebar = page.getByRole("navigation", { name: "Main" });

  await sidebar.getByRole("searchbox").fill("walrus");
  await expect(sidebar.getByRole("list", { name: "Results" }).getByRole("link")).toHaveText(["Other"]);
  await sidebar.getByRole("searchbox").clear();

  await sidebar.getByRole("link", { name: "Under test" }).hover();
  await button(sidebar, "Actions for Under test").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByLabel("Title").fill("<b>Renamed</b>");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("<b>Renamed</b>");

  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page, "Delete").click();
  await expect(page).toHaveURL("/");
  await expect(sidebar.getByRole("listitem")).toHaveText(["Other"]);
});

test("a shared session is live and read-only, and exports as Markdown", async ({
  member,
  admin,
  model,
  allowedErrors,
}) => {
  allowedErrors.push(/status of 404/);
  model.script(shell("touch x"), "Finished.");
  const { sessionId } = await openRun(member, "Make the file.", { title: "報告 Q3" });
  expect((await admin.page.goto(`/sessions/${sessionId}`))?.status()).toBe(404);
  const toggleSharing = async () => {
    await button(member.page, "Session actions").click();
    await member.page.getByRole("menuitem", { name: "Share" }).click();
    await member.page.getByRole("switch").click();
    await button(member.page, "Close").click();
  };

  await toggleSharing();
  await expect(member.page.getByText("Shared", { exact: true })).toBeVisible();
  await admin.page.goto("/");
  await admin.page.getByRole("list", { name: "Shared with the team" }).getByRole("link").click();
  await expect(cards(admin.page)).toContainText("touch x");
  await expect(admin.page.getByRole("button", { name: /^(Approve|Deny|Stop|Send)$/ })).toHaveCount(0);
  await button(member.page, "Approve").click();
  await expect(conversation(admin.page)).toContainText("Finished.");

  const saving = admin.page.waitForEvent("download");
  await button(admin.page, "Session actions").click();
  await admin.page.getByRole("menuitem", { name: "Export as Markdown" }).click();
  const saved = await saving;
  expect(saved.suggestedFilename()).toBe("報告 Q3.md");
  expect(await readFile(await saved.path(), "utf8")).toMatch(
    /Make the file\..*touch x.*Approved by Member.*Finished\./s,
  );

  await toggleSharing();
  await expect(admin.page.getByText("no longer available")).toBeVisible();
  const shared = admin.page.getByRole("list", { name: "Shared with the team" });
  await expect(shared).toHaveCount(0);
  await toggleSharing();
  await expect(conversation(admin.page)).toContainText("Finished.");
  await expect(shared).toContainText("報告 Q3");
  await toggleSharing();
  await expect(shared).toHaveCount(0);
});

test("the chosen theme outlasts a reload, and signing out forgets drafts", async ({
  member: { page },
  allowedErrors,
}) => {
  allowedErrors.push(/status of 401/);
  await page.goto("/");
  await composer(page).fill("A private draft");
  await button(page, /^Member/).click();
  await page.getByRole("menuitemradio", { name: "Dark" }).click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await expect(composer(page)).toHaveValue("A private draft");

  await button(page, /^Member/).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page).toHaveURL(/\/login/);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("private draft");
});

test("with no model and no sandbox, the first page says what to do about each", async ({
  install,
  DATABASE_URL,
  page,
}) => {
  const bare = await install({ DATABASE_URL, HOLDPOINT_SANDBOX: "off" });
  await bare.start();
  await logIn(page.context(), bare.url, await bare.createAccount("admin"));
  await page.goto(bare.url);

  await expect(page.getByRole("link", { name: "Connect a model" })).toHaveAttribute("href", "/admin/models");
  await expect(button(page, "Take the tour")).toBeEnabled();
  await expect(composer(page)).toBeDisabled();
  await page.getByText("Commands run without a sandbox").click();
  await expect(page.getByText("unset HOLDPOINT_SANDBOX")).toBeVisible();
  await button(page, "Mode: Ask first").click();
  await expect(page.getByRole("menuitemradio", { name: /^Auto/ })).toBeDisabled();
  await expect(page.getByRole("menuitemradio", { name: /^Guarded/, disabled: true })).toContainText(
    "needs a working sandbox",
  );
});

test("a session starts in the mode that an admin chose, which is Guarded at first", async ({
  admin,
  member,
  model,
  allowedErrors,
}) => {
  allowedErrors.push(/status of 4/);
  const start = async (label) => {
    model.script("Hello.");
    await member.page.goto("/");
    await expect(button(member.page, `Mode: ${label}`)).toBeVisible();
    await send(member.page, "Hello.");
    await expect(button(member.page, "Retry")).toBeVisible();
    return (await member.api.get(`/v1${new URL(member.page.url()).pathname}`)).mode;
  };
  expect(await start("Guarded")).toBe("guarded");

  await admin.page.goto("/admin/settings");
  await admin.page.getByLabel("New sessions start in").selectOption("Yolo");
  await button(admin.page, "Save settings").click();
  await expect(admin.page.getByRole("alert").filter({ hasText: "yolo mode is turned off" })).toBeVisible();
  await admin.page.getByLabel("New sessions start in").selectOption("Plan");
  await button(admin.page, "Save settings").click();
  await expect.poll(() => admin.api.get("/v1/settings")).toMatchObject({ default_mode: "plan" });
  expect(await start("Plan")).toBe("plan");
});

test("the sidebar folds to a rail, stays so, and still shows that something waits", async ({
  member: { page, api },
  model,
}) => {
  await page.goto("/");
  await button(page, "Fold the sidebar").click();
  await expect(button(page, "Unfold the sidebar")).toBeFocused();
  await page.reload();
  await expect(page.getByRole("link", { name: "Inbox" })).toBeVisible();
  await expect(page.getByRole("searchbox")).toHaveCount(0);
  const mark = page.getByRole("img", { name: "Something waits for you" });
  await expect(mark).toHaveCount(0);
  model.script(shell("touch a"));
  await api.startRun("Begin.", { title: "Elsewhere" });
  await expect(mark).toBeVisible();

  await button(page, "Unfold the sidebar").click();
  await page.reload();
  await expect(page.getByRole("searchbox")).toBeVisible();
});

test("shared sessions stay in view under a long list of one's own", async ({ member, approver }) => {
  for (let count = 0; count < 30; count++) await member.api.post("/v1/sessions", { title: "Mine" });
  for (let count = 0; count < 5; count++) {
    const { id } = await approver.api.post("/v1/sessions", { title: "Theirs" });
    await approver.api.patch(`/v1/sessions/${id}`, { shared: true });
  }
  await member.page.goto("/");
  const shared = member.page.getByRole("list", { name: "Shared with the team" }).getByRole("link");

  await expect(shared).toHaveCount(3);
  await expect(shared.last()).toBeInViewport();
  await button(member.page, "Show 2 more").click();
  await expect(shared).toHaveCount(5);
});

test("search pages on, and covers shared sessions", async ({ member, approver }) => {
  for (let count = 0; count < 52; count++)
    await member.api.post("/v1/sessions", { title: `Budget ${count} for March` });
  const { id } = await approver.api.post("/v1/sessions", { title: "March's budget" });
  await approver.api.patch(`/v1/sessions/${id}`, { shared: true });
  const { page } = member;
  await page.goto("/");
  await expect(page.getByRole("list", { name: "Shared with the team" })).toBeVisible();
  await page.getByRole("searchbox").fill("budget march");
  const results = page.getByRole("list", { name: "Results" }).getByRole("link");

  await expect(page.getByRole("list", { name: "In shared sessions" })).toContainText("March's budget");
  await expect(results).toHaveCount(50);
  await button(page, "Show more results").click();
  await expect(results).toHaveCount(52);
  await expect(button(page, "Show more results")).toHaveCount(0);
});

test("an open page follows a change of role", async ({ member, admin }) => {
  const path = `/v1/users/${(await member.api.get("/v1/me")).id}`;
  const link = member.page.getByRole("link", { name: "Admin" });
  await member.page.goto("/");
  await admin.api.patch(path, { role: "admin" });
  await expect(link).toBeVisible();
  await admin.api.patch(path, { role: "member" });
  await expect(link).toHaveCount(0);
});
