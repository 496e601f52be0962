import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { markedSleep } from "@/lib/tools/testing/marked-sleep";
import { violations } from "./testing/axe";
import { button, composer, openRun } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "holdpoint-project-")));
test.afterAll(() => rmSync(folder, { recursive: true, force: true }));

const namesFor = async ({ api }) => (await api.get("/v1/workspaces")).workspaces.map(({ name }) => name);
const shell = (args) => ({ calls: [{ name: "shell", arguments: args }] });

test("an admin offers a directory to one member, gives it a secret and removes it", async ({
  admin: { page },
  member,
  approver,
  allowedErrors,
}) => {
  allowedErrors.push(/status of 422/);
  await page.goto("/admin/workspaces");
  await page.getByRole("button", { name: "Add workspace" }).click();
  await page.getByLabel("Name").fill("Billing");
  await page.getByLabel("Kind").selectOption("Directory on the server");
  await page.getByLabel("Path on the server").fill(join(folder, "missing"));
  await page.getByLabel("Open to").selectOption("Chosen people");
  await page.getByRole("checkbox", { name: member.name }).check();
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("does not exist on the server");
  await page.getByLabel("Path on the server").fill(folder);
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await expect(page.getByRole("row", { name: /Billing/ })).toContainText("Admins and 1 member");
  expect([await namesFor(member), await namesFor(approver)]).toEqual([["Billing"], []]);

  const choose = async (name) => {
    await page.getByRole("button", { name: "Actions for Billing" }).click();
    await page.getByRole("menuitem", { name }).click();
  };
  await choose("Secrets");
  await page.getByLabel("Variable name").fill("NPM_TOKEN");
  await page.getByLabel("Value").fill("correct-horse-battery");
  await page.getByRole("button", { name: "Save secret" }).click();
  await expect(page.getByRole("list", { name: "Stored secrets" })).toHaveText("NPM_TOKEN");
  expect(await page.content()).not.toContain("correct-horse-battery");
  expect(await violations(page)).toEqual([]);
  await page.getByRole("button", { name: "Remove NPM_TOKEN" }).click();
  await page.getByRole("button", { name: "Remove for good" }).click();
  await expect(page.getByRole("list", { name: "Stored secrets" })).toBeHidden();
  await page.getByRole("button", { name: "Done" }).click();

  await choose("Edit");
  await page.getByRole("switch", { name: "Read-only" }).check();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("row", { name: /Billing/ })).toContainText(/Read-only.*1 member/);

  await choose("Remove");
  await page.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("No workspaces yet")).toBeVisible();
});

for (const HOLDPOINT_SANDBOX of ["required", "off"]) {
  test(`with the sandbox ${HOLDPOINT_SANDBOX}, commands in a started directory die with a killed server`, async ({
    install,
    model,
    DATABASE_URL,
  }) => {
    const [server, sleep] = [await install({ ...model.variables, DATABASE_URL, HOLDPOINT_SANDBOX }), markedSleep()];
    writeFileSync(join(folder, "wait.sh"), sleep.command);
    await server.start(folder);
    const { workspaces } = await server.api.get("/v1/workspaces");
    expect(workspaces).toMatchObject([{ name: basename(folder), path: folder }]);

    await server.api.post("/v1/rules", { action: "allow", tool: "shell", pattern: "sh wait.sh" });
    model.script(shell({ command: "sh wait.sh", run_in_background: true }), shell({ command: "sh wait.sh" }));
    const { runId } = await server.api.startRun("Wait", { workspace_id: workspaces[0].id });
    const { job_id } = await server.api.event(runId, "job.started");
    await expect.poll(sleep.count).toBe(2);
    await server.stop("SIGKILL");
    await expect.poll(sleep.count).toBe(0);

    model.respond(({ results }) =>
      results.at(-1).includes("not started again")
        ? "It is gone."
        : { calls: [{ name: "shell_output", arguments: { id: job_id } }] },
    );
    await server.start(folder);
    expect(await server.api.event(runId, "job.finished")).toMatchObject({ job_id, status: "interrupted" });
    expect(await server.api.event(runId, "run.completed")).toMatchObject({ output: "It is gone." });
    expect(sleep.count()).toBe(0);
  });
}

test("a session names its workspace, and the next starts there for as long as it is offered", async ({
  admin: { api, page },
  model,
}) => {
  const { id } = await api.post("/v1/workspaces", { name: "Payroll", path: folder });
  model.script("Noted.");
  await page.goto("/");
  await composer(page).fill("Look around.");
  await button(page, "Workspace: Private folder").click();
  await page.getByRole("menuitemradio", { name: /^Payroll/ }).click();
  await button(page, "Send").click();
  await expect(page.getByTitle("Workspace: Payroll")).toBeVisible();
  await expect(button(page, "Retry")).toBeVisible();

  await page.goto("/");
  await expect(button(page, "Workspace: Payroll")).toBeVisible();
  await api.delete(`/v1/workspaces/${id}`);
  await page.reload();
  await expect(composer(page)).toBeEditable();
  await expect(button(page, "Workspace: Private folder")).toBeVisible();
});

test("an admin is warned before a restricted directory is opened to all", async ({
  admin: { api, page },
  allowedErrors,
}) => {
  allowedErrors.push(/status of (409|422)/);
  const dialog = page.getByRole("dialog");
  await api.post("/v1/workspaces", { name: "Salaries", path: folder, members: [] });
  await page.goto("/admin/workspaces");
  await button(page, "Add workspace").click();
  await dialog.getByLabel("Name").fill("salaries");
  await dialog.getByLabel("Repository address").fill(folder);
  await button(dialog, "Add").click();
  await expect(dialog).toContainText("not the top folder of a git repository");
  await dialog.getByLabel("Kind").selectOption("Directory on the server");
  await button(dialog, "Add").click();
  await expect(dialog).toContainText("Choose another name");
  await dialog.getByLabel("Name").fill("Open");
  await button(dialog, "Add").click();
  await dialog.getByLabel("Open these files to more people").check();
  await button(dialog, "Add").click();
  await expect(page.getByRole("row", { name: /^Open/ })).toContainText("Salaries");
});

test("once its workspace is removed, a session has no composer and still gives its patch", async ({
  admin,
  member,
  model,
}) => {
  const { page } = member;
  const repository = mkdtempSync(join(folder, "repository-"));
  execFileSync("git", ["init", "-q", repository]);
  for (const { id } of (await admin.api.get("/v1/workspaces")).workspaces)
    await admin.api.delete(`/v1/workspaces/${id}`);
  const { id } = await admin.api.post("/v1/workspaces", { name: "Site", git_url: repository });
  model.script(shell({ command: "echo kept > work.txt" }), "Done.");
  await openRun(member, "Work.", { workspace_id: id, mode: "auto" });
  await expect(button(page, "Retry")).toBeVisible();

  await admin.api.delete(`/v1/workspaces/${id}`);
  await expect(composer(page).or(button(page, "Retry"))).toHaveCount(0);
  await button(page, "Changes as a patch").click();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain("+kept");
  await button(page, "Done").click();
  await button(page, "Continue without its files").click();
  await expect(composer(page)).toBeEditable();
});
