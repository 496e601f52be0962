import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { eq } from "drizzle-orm";
import { describe, expect, onTestFinished, test } from "vitest";
import { db } from "@/db/client";
import { workspaceSecrets, workspaces } from "@/db/schema/workspaces";
import { homePath, setVariables } from "@/lib/base/config";
import { writeFiles } from "@/lib/files/testing/scratch";
import { callTool, useApp } from "@/lib/services/testing/app";
import { makeRepository } from "@/lib/services/testing/repository";
import { runApproved } from "@/lib/services/testing/run-command";
import { outputPath } from "@/lib/storage/outputs";
import { markedSleep } from "@/lib/tools/testing/marked-sleep";
import { scratchFolder } from "@/lib/tools/testing/scratch-folder";
import { serve } from "@/lib/tools/testing/web-server";
import { offerDirectory } from "@/lib/workspaces/workspaces";

const app = useApp();

const add = (fields) => app.admin.post("/v1/workspaces", { name: "Project", ...fields });
const run = (command, { id }, more = {}) => runApproved(app, app.member, command, { workspace_id: id, ...more });
const listed = async (person, { id }) => (await person.get("/v1/workspaces")).workspaces.find((one) => one.id === id);

describe("offering a workspace", () => {
  test("is for admins, and members are not told where it lies", async () => {
    const path = scratchFolder();
    const created = await app.admin.call("POST", "/v1/workspaces", { name: "Project", path });
    expect(created).toMatchObject({ status: 201, body: { kind: "directory", path, members: null, read_only: false } });
    const { id, created_at } = created.body;
    expect(await listed(app.member, { id })).toEqual({
      id,
      created_at,
      name: "Project",
      kind: "directory",
      read_only: false,
    });
    expect((await app.member.call("POST", "/v1/workspaces", { name: "Mine", path })).status).toBe(403);
    expect((await app.member.call("PATCH", `/v1/workspaces/${id}`, { name: "Mine" })).status).toBe(403);
    expect((await app.member.call("DELETE", `/v1/workspaces/${id}`)).status).toBe(403);
  });

  test("is refused with the cause when the source will not do", async () => {
    const folder = scratchFolder();
    writeFiles(folder, { file: "" });
    symlinkSync(homePath(), join(folder, "link"));
    const cases = [
      [{}, "either path or git_url"],
      [{ path: folder, git_url: folder }, "either path or git_url"],
      [{ path: "project" }, "not a full path"],
      [{ path: join(folder, "missing") }, "does not exist"],
      [{ path: join(folder, "file") }, "not a directory"],
      [{ path: join(folder, "link") }, "inside HOLDPOINT_HOME"],
      [{ git_url: `file://${homePath()}` }, "inside HOLDPOINT_HOME"],
      [{ path: "/" }, "whole server"],
      [{ path: "/a\0b" }, "NUL"],
      [{ git_url: "--upload-pack=true" }, "git_url: It must be"],
      [{ git_url: folder }, "not the top folder of a git repository"],
      [{ git_url: "ext::true" }, "git_url: It must be"],
      [{ path: folder, members: [randomUUID()] }, "there is no user"],
      [{ path: folder, secrets: { PATH: "long enough" } }, "sets this variable itself"],
      [{ path: folder, secrets: { "MY-KEY": "long enough" } }, "letters, digits and underscores"],
      [{ path: folder, secrets: { KEY: "abc" } }, "6 characters or more"],
    ];
    for (const [fields, cause] of cases) {
      const answer = await app.admin.call("POST", "/v1/workspaces", { name: "Project", ...fields });
      expect(answer).toMatchObject({ status: 422, body: { error: { message: expect.stringContaining(cause) } } });
    }
  });

  test("numbers or refuses a name that is taken, and leaves stored twins be", async () => {
    const first = await add({ name: "Ledger", path: scratchFolder() });
    const again = { name: "ledger", path: scratchFolder() };
    expect((await app.admin.call("POST", "/v1/workspaces", { ...again, strict: true })).status).toBe(409);
    const second = await add(again);
    expect(second.name).toBe("ledger 2");
    const rename = () => app.admin.call("PATCH", `/v1/workspaces/${second.id}`, { name: first.name, strict: true });
    expect((await rename()).status).toBe(409);
    await db().update(workspaces).set({ name: first.name }).where(eq(workspaces.id, second.id));
    expect(await rename()).toMatchObject({ status: 200, body: { name: "Ledger" } });
  });

  test("warns when it opens a restricted directory to more people", async () => {
    const path = scratchFolder();
    await add({ name: "Payroll", path, members: [] });
    const warning = '"Payroll" keeps the same files for chosen people, and this workspace opens them to everyone.';
    const refused = await app.admin.call("POST", "/v1/workspaces", { name: "All", path: `${path}/`, strict: true });
    expect(refused).toMatchObject({ status: 409, body: { error: { message: warning } } });
    expect(await add({ name: "All", path })).toMatchObject({ name: "All", warning });
  });

  test("is refused where one workspace would defeat another that lies in it", async () => {
    const path = scratchFolder();
    writeFiles(path, { "payroll/june.txt": "", "payroll/.git/HEAD": "" });
    const refusal = async (method, url, body) => (await app.admin.call(method, url, body)).body.error?.message;
    const offer = (fields) => refusal("POST", "/v1/workspaces", { name: "Inner", ...fields });
    const outer = await add({ path, members: [app.member.id] });
    const payroll = join(path, "payroll");
    expect(await offer({ path: payroll, members: [] })).toContain("not its members could read it");
    expect(await offer({ path: payroll, read_only: true })).toContain("although it is read-only");
    expect(await offer({ git_url: `file://${payroll}` })).toContain("the repository could be changed");
    expect(await offer({ path, read_only: true, members: [] })).toBeUndefined();
    await add({ path: payroll, members: [app.member.id] });
    expect(await refusal("PATCH", `/v1/workspaces/${outer.id}`, { members: null })).toContain("not its members");
  });

  test("at start-up is done once, however often the server starts", async () => {
    const path = scratchFolder();
    await offerDirectory(path);
    await offerDirectory(`${path}/`);
    const all = (await app.admin.get("/v1/workspaces")).workspaces;
    expect(all.filter((one) => one.path === path)).toMatchObject([{ name: basename(path) }]);
  });
});

describe("a directory", () => {
  test("is changed in place, unless it is read-only", async () => {
    const path = scratchFolder();
    const workspace = await add({ path });
    await run("echo made >first", workspace);
    expect(readFileSync(join(path, "first"), "utf8")).toBe("made\n");
    await app.admin.patch(`/v1/workspaces/${workspace.id}`, { read_only: true });
    expect((await run("touch second", workspace)).output).toContain("Read-only file system");
    expect(existsSync(join(path, "second"))).toBe(false);
  });

  test("that holds HOLDPOINT_HOME does not show it", async () => {
    const [path, home] = [scratchFolder(), homePath()];
    writeFiles(path, { "data/home/colleague.txt": "private words" });
    setVariables({ HOLDPOINT_HOME: join(path, "data/home") });
    onTestFinished(() => setVariables({ HOLDPOINT_HOME: home }));
    const workspace = await add({ path });
    const { output } = await run("ls -A data/home; touch data/home/new; cat data/home/colleague.txt", workspace);
    expect(output).toMatch(/^touch: .*Read-only file system\ncat: .*No such file/);

    await app.admin.delete(`/v1/workspaces/${workspace.id}`);
    const settings = { sandbox_read_only_paths: [dirname(homePath())] };
    await app.admin.patch("/v1/settings", settings);
    const listing = await runApproved(app, app.member, `cd ${dirname(homePath())} && ls -A . home`, {});
    await app.admin.patch("/v1/settings", { sandbox_read_only_paths: [] });
    expect(listing.output).toBe(".:\nhome\n\nhome:\n[Exit code 0]");
  });

  test("is not followed once a link stands in its place, or in that of a folder above it", async () => {
    for (const swapped of ["above/work", "above"]) {
      const [base, elsewhere] = [scratchFolder(), scratchFolder()];
      writeFiles(base, { "above/work/a.txt": "own words" });
      writeFiles(elsewhere, { "a.txt": "private words", "work/a.txt": "private words" });
      const workspace = await add({ path: join(base, "above/work") });
      const { id } = await app.member.post("/v1/sessions", { workspace_id: workspace.id });
      const download = () => app.member.call("GET", `/v1/files?session_id=${id}&path=a.txt`);
      expect((await download()).body).toBe("own words");
      renameSync(join(base, swapped), join(base, "moved"));
      symlinkSync(elsewhere, join(base, swapped));
      expect((await download()).status).toBe(404);
    }
  });

  test("cannot lend the sandbox a folder, which its members could turn into a link", async () => {
    const [path, elsewhere] = [scratchFolder(), scratchFolder()];
    writeFiles(elsewhere, { "a.txt": "private words" });
    symlinkSync(elsewhere, join(path, "tools"));
    await app.admin.patch("/v1/settings", { sandbox_read_only_paths: [join(path, "tools")] });
    onTestFinished(() => app.admin.patch("/v1/settings", { sandbox_read_only_paths: [] }));
    expect((await run(`cat ${path}/tools/a.txt`, await add({ path }))).output).toContain("No such file");
  });

  test("keeps from its members a file whose reading needs a reviewer", async () => {
    const path = scratchFolder();
    writeFiles(path, { "salaries.csv": "private words" });
    const { id } = await app.member.post("/v1/sessions", { workspace_id: (await add({ path })).id });
    await app.admin.post("/v1/rules", {
      scope: "team",
      action: "ask",
      tool: "read",
      pattern: "salaries.csv",
      reviewers: 1,
    });
    expect((await app.member.call("GET", `/v1/files?session_id=${id}&path=salaries.csv`)).status).toBe(403);
  });

  test("for chosen members is closed to others, and to a member who is dropped", async () => {
    const [outsider, sleep] = [await app.person("member"), markedSleep()];
    const workspace = await add({ path: scratchFolder(), members: [app.member.id] });
    expect(await listed(outsider, workspace)).toBeUndefined();
    expect((await outsider.call("POST", "/v1/sessions", { workspace_id: workspace.id })).status).toBe(404);

    app.model.script(callTool("shell", { command: sleep.command, run_in_background: true }), "Started.");
    const started = await app.member.ask("Start it", { session: { workspace_id: workspace.id, mode: "auto" } });
    await started.end();
    await expect.poll(sleep.count).toBe(1);
    await app.admin.patch(`/v1/workspaces/${workspace.id}`, { members: [outsider.id] });
    await expect.poll(sleep.count).toBe(0);
    const again = await app.member.ask("Again", { session: started.sessionId });
    expect(await again.end()).toMatchObject({
      type: "run.failed",
      data: { error: expect.stringContaining("no longer open") },
    });
  });

  test("once removed keeps its files and its sessions' history", async () => {
    const path = scratchFolder();
    const workspace = await add({ path });
    const { sessionId } = await run("touch kept", workspace);
    await app.admin.delete(`/v1/workspaces/${workspace.id}`);
    expect(await listed(app.admin, workspace)).toBeUndefined();
    expect((await app.member.get(`/v1/sessions/${sessionId}`)).messages).not.toEqual([]);
    await app.member.delete(`/v1/sessions/${sessionId}`);
    expect(existsSync(join(path, "kept"))).toBe(true);
  });
});

describe("a repository", () => {
  test("is cloned for each session, sharing no file with the original", async () => {
    const workspace = await add({ git_url: makeRepository({ "a.txt": "original\n" }).path });
    expect((await run("echo changed >a.txt; find .git -type f -links +1", workspace)).output).toBe("[Exit code 0]");
    expect((await run("cat a.txt", workspace)).output).toBe("original\n[Exit code 0]");
  });

  test.each([
    ["PATCH", { members: [] }],
    ["DELETE", undefined],
  ])("once lost (%s) still gives the owner the work in their clone", async (method, body) => {
    const workspace = await add({ git_url: makeRepository({ "a.txt": "original\n" }).path });
    const url = `/v1/sessions/${(await run("echo mine > a.txt", workspace)).sessionId}`;
    await app.member.patch(url, { shared: true });
    await app.admin.call(method, `/v1/workspaces/${workspace.id}`, body);
    expect(await app.member.get(`${url}/patch`)).toContain("+mine");
    expect((await (await app.person("member")).call("GET", `${url}/patch`)).status).toBe(404);
    expect((await app.member.call("GET", `${url}/files`)).body.error.message).toContain("has been removed");
  });

  test("that cannot be cloned fails the run with git's reason", async () => {
    const { path } = makeRepository({});
    const workspace = await add({ git_url: path });
    renameSync(join(path, ".git"), join(path, "moved"));
    const failed = await app.member.ask("Hello", { session: { workspace_id: workspace.id } });
    expect((await failed.end()).data.error).toMatch(/could not be cloned.*fatal: /s);
  });

  test("is cloned with a login that appears in no list, row or clone", async () => {
    const repository = makeRepository({ "a.txt": "private code\n" });
    repository.git(["update-server-info"]);
    const server = await serve((request, response) => {
      const file = join(repository.path, request.url.split("?")[0]);
      if (request.headers.authorization !== `Basic ${btoa("reader:open/sesame")}`)
        response.writeHead(401, { "www-authenticate": "Basic" }).end();
      else if (existsSync(file)) response.end(readFileSync(file));
      else response.writeHead(404).end();
    });
    const inAddress = await add({ git_url: `http://reader:open%2Fsesame@127.0.0.1:${server.port}/.git` });
    expect(inAddress.git_url).toBe(`${server.url}/.git`);
    expect(JSON.stringify(await db().select().from(workspaces))).not.toContain("sesame");
    expect((await run("cat a.txt; grep -r sesame .git; env | grep sesame", inAddress)).output).toBe(
      "private code\n[Exit code 1]",
    );

    const inSecrets = await add({
      git_url: `${server.url}/.git`,
      secrets: { GIT_USERNAME: "reader", GIT_TOKEN: "open/sesame" },
    });
    await app.admin.post("/v1/rules", { action: "allow", tool: "network", pattern: "127.0.0.1", scope: "team" });
    expect((await run("git fetch", inSecrets)).output).toBe("[Exit code 0]");
  });
});

describe("a secret", () => {
  const VALUE = "correct-horse-battery";
  const withSecret = (path = scratchFolder()) => add({ path, secrets: { DEPLOY_KEY: VALUE } });

  test("reaches an approved command, and is masked everywhere, even when printed in two pieces", async () => {
    const workspace = await withSecret();
    const command =
      'printf %s "$DEPLOY_KEY" | cut -z -c1-7 | tr -d "\\0"; sleep 0.1; echo "$DEPLOY_KEY" | cut -c8-; cat /proc/*/cmdline | grep -c "horse-batter[y]"';
    const { output, run: feed, sessionId, call_id } = await run(command, workspace);
    expect(output).toBe("[masked]\n0\n[Exit code 1]");
    const everywhere = [
      feed.events,
      app.model.requests.map(({ body }) => body),
      readFileSync(outputPath(sessionId, call_id), "utf8"),
      await db().select().from(workspaceSecrets),
      await app.admin.get("/v1/workspaces"),
      await app.admin.get("/v1/audit"),
    ];
    expect(JSON.stringify(everywhere)).not.toContain("correct");
  });

  test("is given under an allow rule, but not by a mode, and not once removed", async () => {
    const workspace = await withSecret();
    const inAuto = async () => (await run("printenv DEPLOY_KEY", workspace, { mode: "auto" })).output;
    expect(await inAuto()).toMatch(/^\[The command did not get the secret DEPLOY_KEY.*\]\n\[Exit code 1\]$/);
    await app.member.post("/v1/rules", { action: "allow", tool: "shell", pattern: "printenv DEPLOY_KEY" });
    expect(await inAuto()).toBe("[masked]\n[Exit code 0]");
    expect(
      (await app.admin.patch(`/v1/workspaces/${workspace.id}`, { secrets: { DEPLOY_KEY: null } })).secret_names,
    ).toEqual([]);
    expect(await inAuto()).toBe("[Exit code 1]");
  });

  test("is masked in the diffs of a card and of a turn's changes", async () => {
    const path = scratchFolder();
    writeFiles(path, { "saved.txt": `key ${VALUE}\nold\n` });
    app.model.script(callTool("edit", { file_path: "saved.txt", old_string: "old", new_string: "new" }), "Done.");
    const edit = await app.member.ask("Edit it", { session: { workspace_id: (await withSecret(path)).id } });
    expect((await edit.next("approval.required")).diff).toContain(" key [masked]\n-old");
    await edit.decide("once");
    await edit.end();
    const { diff } = await app.member.get(`/v1/sessions/${edit.sessionId}/changes/${edit.id}/diff?path=saved.txt`);
    expect(diff).toContain(" key [masked]\n-old");
  });

  test("is masked for a command that was not given it, too", async () => {
    const path = scratchFolder();
    writeFiles(path, { "saved.txt": `key ${VALUE}\n` });
    expect((await run("cat saved.txt", await withSecret(path))).output).toBe("key [masked]\n[Exit code 0]");
  });
});
