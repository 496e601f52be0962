import { existsSync, readFileSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sessionPath } from "@/lib/base/config";
import { useApp } from "@/lib/services/testing/app";
import { makeRepository } from "@/lib/services/testing/repository";
import { runApproved } from "@/lib/services/testing/run-command";
import { markedSleep } from "@/lib/tools/testing/marked-sleep";
import { applyRetention } from "@/lib/worker/retention";
import { cachePath } from "@/lib/workspaces/caches";

const app = useApp();

async function offer(fields = {}) {
  const git_url = makeRepository({ "README.md": "Hello.\n" }).path;
  return (await app.admin.post("/v1/workspaces", { name: "Billing", git_url, ...fields })).id;
}

function ask(session, person = app.member) {
  app.model.respond(() => "Done.");
  return person.ask("Hello", { session });
}

async function turn(session, person?) {
  const run = await ask(session, person);
  return Object.assign(run, { last: await run.end() });
}

const textIn = ({ sessionId }, name) => readFileSync(sessionPath(sessionId, "workspace", name), "utf8");
const lastRequest = () => JSON.stringify(app.model.requests.at(-1));
const warnings = (run) => run.all("notice").flatMap(({ level, text }) => (level === "warning" ? text : []));

describe("a setup command", () => {
  test.each(["default", "guarded"])("runs once in each new clone, unasked, with the secrets (%s)", async (mode) => {
    const setup = 'pwd >> log\r\necho "token $TOKEN"\r\n';
    const workspace_id = await offer({ setup, secrets: { TOKEN: "for-the-registry" } });
    const first = await turn({ workspace_id, mode });
    expect(first.all("tool.completed")).toMatchObject([
      { status: "ok", output: expect.stringContaining("token [masked]") },
    ]);
    expect(lastRequest()).toContain("It succeeded.");
    expect((await turn(first.sessionId)).all("tool.started")).toEqual([]);
    expect(textIn(first, "log")).toBe("/workspace\n");
    expect(textIn(await turn({ workspace_id, mode }), "log")).toBe("/workspace\n");
  });

  test("that fails is told to the person and the model, and runs again on a retry", async () => {
    const run = await turn({ workspace_id: await offer({ setup: "echo no $((6 * 7)) | tee -a log; exit 3" }) });
    expect(warnings(run)).toEqual(["The setup command failed. The workspace may not be ready."]);
    expect(lastRequest()).toMatch(/did not succeed.*no 42/);
    const { run_id } = await app.member.post(`/v1/sessions/${run.sessionId}/retry`, {});
    await (await app.member.follow(run_id, run.sessionId)).end();
    expect(textIn(run, "log")).toBe("no 42\nno 42\n");
  });

  test.each([
    ["Stop", (run) => run.stop(), "was stopped"],
    ["a lost worker", () => app.stopWorker().then(app.startWorker), "was cut short"],
  ])("is ended by %s, and not run again", async (_, cut, words) => {
    const sleep = markedSleep();
    const run = await ask({ workspace_id: await offer({ setup: `echo began >> log; ${sleep.command}` }) });
    await expect.poll(sleep.count).toBe(1);
    await cut(run);
    await run.end();
    expect(sleep.count()).toBe(0);
    expect(warnings(run).join()).toContain(words);
    await turn(run.sessionId);
    expect(lastRequest()).toContain("did not succeed");
    expect(textIn(run, "log")).toBe("began\n");
  });

  test("waits until the session leaves plan mode", async () => {
    const run = await turn({ workspace_id: await offer({ setup: "echo a > log" }), mode: "plan" });
    expect(run.all("tool.completed")).toEqual([]);
    await app.member.patch(`/v1/sessions/${run.sessionId}`, { mode: "default" });
    expect(textIn(await turn(run.sessionId), "log")).toBe("a\n");
  });

  test("of a project is approved for its author only, and gets past no rule", async () => {
    const owner = await app.person("member");
    const project = { name: "Mine", project: true, members: null, setup: "mkdir -p built" };
    const session = { workspace_id: (await owner.post("/v1/workspaces", project)).id };
    expect((await turn(session, owner)).all("tool.completed")).toMatchObject([{ status: "ok" }]);

    const colleagues = await ask(session);
    await colleagues.decide("once");
    await colleagues.end();
    expect(colleagues.all("tool.completed")).toMatchObject([{ status: "ok" }]);

    await owner.post("/v1/rules", { action: "ask", tool: "shell", pattern: "mkdir *" });
    await (await ask(session, owner)).next("approval.required");
    await owner.post("/v1/rules", { action: "deny", tool: "shell", pattern: "mkdir -p *" });
    const denied = await turn(session, owner);
    expect(denied.all("tool.completed")).toMatchObject([{ status: "denied" }]);
    expect(warnings(denied).join()).toContain("was denied");
  });
});

test("a package cache lasts for one person and workspace, until it is idle or they lose the workspace", async () => {
  const [workspace_id, other, colleague] = [await offer(), await offer(), await app.person("member")];
  const output = async (person, id, command) =>
    (await runApproved(app, person, command, { workspace_id: id, mode: "auto" })).output;
  const look = "cat ~/.cache/a ~/.npm/b ~/.m2/repository/c ~/.npmrc 2>/dev/null | tr -d '\\n'; echo .";
  await output(
    app.member,
    workspace_id,
    "echo 1 > ~/.cache/a; echo 2 > ~/.npm/b; echo 3 > ~/.m2/repository/c; echo 4 > ~/.npmrc",
  );
  await applyRetention();
  expect(await output(app.member, workspace_id, look)).toMatch(/^123\./);
  expect(await output(colleague, workspace_id, look)).toMatch(/^\./);
  expect(await output(app.member, other, look)).toMatch(/^\./);

  const caches = [
    cachePath(app.member.id, workspace_id),
    cachePath(colleague.id, workspace_id),
    cachePath(app.member.id, other),
  ];
  utimesSync(caches[0], new Date(0), new Date(0));
  await app.admin.patch(`/v1/workspaces/${workspace_id}`, { members: [app.member.id] });
  await applyRetention();
  expect(caches.map(existsSync)).toEqual([false, false, true]);
});
