import { mkdtemp, rmdir, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { button, cards, composer, conversation, openRun, send, shell, visit } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

const chips = (page: Page) => page.getByRole("list", { name: "Files to send" }).getByRole("listitem");
const dialog = (page: Page) => page.getByRole("dialog");
const lost = (page: Page) => page.getByText("The server cannot be reached");
const loseResponse = (page: Page, url: string) =>
  page.route(url, (route) => route.fetch().then(() => route.abort()), { times: 1 });

async function said({ api }, sessionId) {
  const { messages } = await api.get(`/v1/sessions/${sessionId}`);
  return messages.filter(({ role }) => role === "user").map(({ content }) => content);
}

async function attach(page: Page, name: string) {
  await page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from("one") });
  await expect(chips(page)).toHaveText([`${name}3 bytes`]);
}

test("a message whose response was lost arrives once, as a first message, an answer or steering", async ({
  member,
  model,
  allowedErrors,
}) => {
  allowedErrors.push(/ERR_FAILED/);
  const { page } = member;
  await member.api.post("/v1/rules", { action: "ask", tool: "shell", pattern: "touch *" });
  model.script({ calls: [{ name: "question", arguments: { question: "Which colour?" } }] }, shell("touch a"), "Done.");
  const sendTwice = async (url, text) => {
    await loseResponse(page, url);
    await composer(page).fill(text);
    await composer(page).press("Enter");
    await expect(lost(page)).toBeVisible();
    await page.reload();
    await expect(composer(page)).toHaveValue(text);
    await send(page, text);
  };

  await page.goto("/");
  await expect(composer(page)).toBeEditable();
  await attach(page, "plan.txt");
  await sendTwice("**/runs", "Paint it.");
  await expect(conversation(page)).toContainText("Which colour?");
  await sendTwice("**/clarifications/*", "Blue.");
  await expect(cards(page)).toBeVisible();
  await sendTwice("**/input", "Two coats.");
  await send(page, "Two coats.");
  await button(page, "Approve").click();

  await expect(conversation(page)).toContainText("Done.");
  await expect(conversation(page).getByRole("link", { name: /plan.txt/ })).toHaveCount(1);
  const { sessions } = await member.api.get("/v1/sessions");
  expect(sessions).toHaveLength(1);
  expect(await said(member, sessions[0].id)).toEqual(["Paint it.", "Two coats.", "Two coats."]);
});

test("Undo takes back one turn, names the files in its way, and returns all that was sent", async ({
  member,
  model,
  server,
  allowedErrors,
}) => {
  allowedErrors.push(/ERR_FAILED|status of 409/);
  const { page } = member;
  model.script("Hello.", shell("touch a b c d"), "Deployed.");
  const { sessionId } = await openRun(member, "Hi.");
  await expect(conversation(page)).toContainText("Hello.");
  const otherTab = await page.context().newPage();
  await visit(otherTab, sessionId);
  await button(otherTab, "Undo").click();

  await attach(page, "hosts.txt");
  await send(page, "Deploy.");
  await expect(cards(page)).toBeVisible();
  await send(page, "Use staging, never prod.");
  await button(page, "Approve").click();
  await expect(conversation(page)).toContainText("Deployed.");
  await button(dialog(otherTab), "Undo").click();
  await expect(dialog(otherTab)).toContainText("no longer the last");

  const all = "Deploy.\n\nUse staging, never prod.";
  await button(page, "Edit message").click();
  await expect(dialog(page).getByRole("textbox")).toHaveValue(all);
  await expect(dialog(page)).toContainText("Sent again with hosts.txt");
  await button(page, "Cancel").click();

  for (const name of "abcd") await writeFile(join(server.home, "sessions", sessionId, "workspace", name), "later");
  await button(page, "Undo").click();
  await page.getByLabel("Also restore").check();
  await button(dialog(page), "Undo").click();
  await expect(page.getByRole("region", { name: "Files in the way" }).getByRole("listitem")).toHaveText([..."abcd"]);

  await page.getByLabel("Also restore").uncheck();
  await loseResponse(page, "**/undo");
  await button(dialog(page), "Undo").click();
  await expect(lost(page)).toBeVisible();
  await button(dialog(page), "Undo").click();
  await expect(dialog(page)).toBeHidden();
  await page.reload();
  await expect(composer(page)).toHaveValue(all);
  await expect(chips(page)).toHaveText(["hosts.txt3 bytes"]);
  expect(await said(member, sessionId)).toEqual(["Hi."]);
});

test("an edit dialog sends only what was changed in it", async ({ admin: { page, api }, server, model }) => {
  const [kept, dropped, added] = await Promise.all(
    ["Kept", "Dropped", "Added"].map((name) => server.createAccount("member", name)),
  );
  const folder = await mkdtemp(join(tmpdir(), "holdpoint-project-"));
  const workspace = await api.post("/v1/workspaces", { name: "Site", path: folder, members: [kept.id, dropped.id] });
  await api.post("/v1/rules", {
    action: "deny",
    tool: "shell",
    pattern: "make deploy",
    scope: "team",
    expires_at: "2999-01-01T00:00:30Z",
  });
  await api.post("/v1/webhooks", { name: "Pager", url: `${server.url}/hook`, events: ["run.ended"] });
  await api.post("/v1/mcp/servers", { name: "tracker", connection: { transport: "stdio", command: "true" } });
  const base_url = model.variables.OPENAI_BASE_URL;
  await api.post("/v1/providers", { name: "Lab", base_url, api: "chat", models: [{ name: "small" }] });

  const open = async (path, name) => {
    await page.goto(path);
    const opened = page.getByRole("menu").or(dialog(page));
    await expect(async () => {
      if (await opened.isHidden()) await page.getByRole("button", { name }).click();
      await expect(opened).toBeVisible({ timeout: 1000 });
    }).toPass();
    if (await page.getByRole("menu").isVisible()) await page.getByRole("menuitem", { name: "Edit" }).click();
  };
  const save = async () => {
    const request = page.waitForRequest((request) => request.method() === "PATCH");
    await button(dialog(page), /^Save/).click();
    await expect(dialog(page)).toBeHidden();
    return (await request).postDataJSON();
  };

  for (const [path, name, label, text, body] of [
    ["/admin/users", "Actions for Kept", "Name", "Still here", { name: "Still here" }],
    ["/admin/rules", /Actions for .*make deploy/, "Note", "Ask first", { note: "Ask first" }],
    ["/admin/webhooks", "Actions for Pager", "Name", "On call", { name: "On call" }],
    ["/admin/mcp", "Actions for tracker", "Time limit", "30", { timeout_seconds: 30 }],
    ["/admin/models", "Edit Lab", "Name", "Bench", { name: "Bench" }],
  ]) {
    await open(path, name);
    await dialog(page).getByLabel(label, { exact: true }).fill(text);
    expect(await save()).toEqual(body);
  }

  await open("/admin/workspaces", "Actions for Site");
  await api.patch(`/v1/workspaces/${workspace.id}`, { members: [kept.id], read_only: true });
  await page.getByRole("checkbox", { name: "Added" }).check();
  await save();
  expect((await api.get("/v1/workspaces")).workspaces).toMatchObject([
    { members: [kept.id, added.id], read_only: true },
  ]);
  await rmdir(folder);
});
