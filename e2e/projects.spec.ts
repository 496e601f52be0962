import { mkdirSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { violations } from "./testing/axe";
import { button, composer, conversation, openRun, send, shell, visit, workspaceFile } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

const csv = (name: string, text: string) => ({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
const files = (page: Page) => page.getByRole("region", { name: "Files in this folder" });
const sidebar = (page: Page) => page.getByRole("navigation", { name: "Main" });
const write = (file_path: string, content: string) => ({
  calls: [{ name: "write", arguments: { file_path, content } }],
});

async function choose(page: Page, menu: string, item: string) {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: item }).click();
}

test("a member fills a project without a chat, and a session there has its files, setup and instructions", async ({
  member: { page, api },
  model,
  allowedErrors,
}, info) => {
  allowedErrors.push(/status of 409/);
  const dialog = page.getByRole("dialog");
  await page.goto("/account");
  await expect(button(page, "Save instructions")).toBeEnabled();
  await page.getByLabel("Instructions").fill("Answer in Welsh.");
  await button(page, "Save instructions").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();

  await sidebar(page).getByRole("link", { name: "Projects" }).click();
  await button(page, "New project").click();
  await dialog.getByLabel("Name").fill("Weekly <b>report</b>");
  await dialog.getByLabel("Instructions").fill("Totals are in euros.");
  await button(dialog, "Create").dblclick();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Weekly <b>report</b>");
  expect((await api.get("/v1/workspaces")).workspaces).toHaveLength(1);

  await page.getByLabel("Files to upload").setInputFiles([csv("sales.csv", "week,sum\n1,40\n"), csv("old.csv", "a")]);
  await expect(files(page).getByRole("listitem")).toHaveCount(2);
  await page.getByLabel("Files to upload").setInputFiles(csv("sales.csv", "week,sum\n1,41\n"));
  await button(dialog, "Replace").click();
  await button(page, "Delete old.csv").click();
  await button(dialog, "Delete").click();
  mkdirSync(info.outputPath("notes/2026"), { recursive: true });
  writeFileSync(info.outputPath("notes/2026/März.md"), "# Spring");
  await page.getByLabel("Folder to upload").setInputFiles(info.outputPath("notes"));
  await expect(files(page).getByRole("listitem")).toContainText(["notes", "sales.csv"]);
  for (const name of [/^notes/, /^2026/, /^März/]) await button(files(page), name).click();
  await expect(page.getByRole("heading", { name: "Spring" })).toBeVisible();
  await button(page, "Back to the folder").click();
  await button(page.getByRole("navigation", { name: "Folder" }), /^Weekly/).click();
  await button(files(page), /^sales/).click();
  await expect(page.getByRole("cell", { name: "41" })).toBeVisible();

  await choose(page, "Project actions", "Edit");
  await dialog.getByLabel("Setup command").fill("tail -1 sales.csv");
  await button(dialog, "Save").click();
  await button(page, "Add a memory").click();
  await dialog.getByLabel("Fact").fill("Weeks end on Friday");
  await button(dialog, "Save").click();
  await expect(page.getByRole("list", { name: "Memory" })).toContainText("Weeks end on Friday");

  model.script("First.", "Second.");
  await button(page, "New session here").click();
  await expect(button(page, /^Workspace: Weekly/)).toBeVisible();
  await send(page, "Redo last week's report.");
  await expect(conversation(page)).toContainText(/has a setup command.*tail -1 sales.csv.*First\./);
  await choose(page, "Session actions", "Instructions");
  await dialog.getByLabel("Instructions").fill("Skip the charts.");
  await button(dialog, "Save").click();
  await expect(dialog).toBeHidden();
  await send(page, "Again.");
  await expect(conversation(page)).toContainText("Second.");
  expect(model.requests.at(-1)?.system).toMatch(/in Welsh.*in euros.*Skip the charts.*end on Friday/s);

  await expect(
    sidebar(page)
      .getByRole("list", { name: /^Weekly/ })
      .getByRole("listitem"),
  ).toHaveCount(1);
  await sidebar(page)
    .getByRole("link", { name: /^Weekly/ })
    .click();
  await expect(page.getByRole("list", { name: "Your sessions" }).getByRole("listitem")).toHaveCount(1);
  expect(await violations(page)).toEqual([]);
});

test("a private folder becomes a project, which a colleague gains and loses without a reload", async ({
  member,
  signIn,
  model,
}) => {
  const { page } = member;
  const dialog = page.getByRole("dialog");
  const colleague = await signIn("member", "Colleague");
  await colleague.page.goto("/projects");
  model.script(write("report.md", "# Week 1"), "Written.");
  const { sessionId } = await openRun(member, "Write it.", { mode: "auto", title: "Sales" });
  await expect(button(page, "Retry")).toBeVisible();
  const otherTab = await page.context().newPage();
  await visit(otherTab, sessionId);
  await page.bringToFront();

  await choose(page, "Session actions", "Keep as a project");
  await button(dialog, "Create").click();
  await expect(otherTab.getByTitle("Project: Sales")).toBeVisible();
  await page.getByTitle("Project: Sales").click();
  await expect(files(page)).toContainText("report.md");
  await expect(colleague.page.getByText("No projects yet")).toBeVisible();

  await button(page, "Share").click();
  await dialog.getByLabel("Open to").selectOption("Chosen people");
  await dialog.getByRole("checkbox", { name: "Colleague" }).check();
  await button(dialog, "Save").click();
  await expect(colleague.page.getByRole("list", { name: "Projects" })).toBeVisible();
  await colleague.page.getByRole("link", { name: /^Sales Shared by/ }).click();
  await expect(files(colleague.page)).toContainText("report.md");
  await expect(button(colleague.page, "Share")).toBeHidden();

  await button(page, "Share").click();
  await dialog.getByLabel("Open to").selectOption("Only you");
  await button(dialog, "Save").click();
  await expect(colleague.page.getByText("This project is no longer available")).toBeVisible();

  await choose(page, "Project actions", "Delete");
  await button(dialog, "Delete").click();
  await expect(page.getByText("No projects yet")).toBeVisible();
  await expect(otherTab.getByText("workspace has been removed")).toBeVisible();
  await expect(composer(otherTab)).toBeHidden();
});

test("a session is forked from an earlier turn, and a colleague continues in a copy, once", async ({
  member,
  approver: colleague,
  model,
  allowedErrors,
}) => {
  allowedErrors.push(/ERR_FAILED/);
  const { page, api } = member;
  const idIn = (open: Page) => open.url().split("/").at(-1) ?? "";
  model.script(shell("echo 1 > a"), "One.", shell("echo 2 > a"), "Two.");
  const { sessionId } = await openRun(member, "First.", { mode: "auto" });
  await expect(button(page, "Retry")).toBeVisible();
  await send(page, "Second.");
  await expect(button(page, "Fork from here")).toHaveCount(2);
  await button(page, "Fork from here").first().dblclick();
  await expect(conversation(page)).toContainText("Forked from");
  await expect(conversation(page)).not.toContainText("Two.");
  expect(await workspaceFile(member, idIn(page), "a")).toBe("1\n");
  expect((await api.get("/v1/sessions")).sessions).toHaveLength(2);

  await api.patch(`/v1/sessions/${sessionId}`, { shared: true });
  await colleague.page.goto(`/sessions/${sessionId}`);
  await colleague.page.route("**/fork", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(colleague.page, "Continue in my own copy").click();
  await expect(colleague.page.getByText("The server cannot be reached")).toBeVisible();
  await button(colleague.page, "Continue in my own copy").click();
  await expect(composer(colleague.page)).toBeEditable();
  expect(await workspaceFile(colleague, idIn(colleague.page), "a")).toBe("2\n");
  expect((await colleague.api.get("/v1/sessions")).sessions).toHaveLength(1);
});
