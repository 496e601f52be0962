import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { homePath, sessionPath } from "@/lib/base/config";
import { eventSchemas } from "@/lib/protocol/events";
import { callTool, shell, useApp } from "@/lib/services/testing/app";
import { makeRepository } from "@/lib/services/testing/repository";
import { scratchFolder } from "@/lib/tools/testing/scratch-folder";

const app = useApp();

const start = async (settings = {}) =>
  (await app.member.post("/v1/sessions", { title: "Report", mode: "auto", ...settings })).id;
const share = (id) => app.member.patch(`/v1/sessions/${id}`, { shared: true });
const fork = async (person, id, run) => (await person.post(`/v1/sessions/${id}/fork`, { run_id: run?.id })).id;
const itemsOf = async (person, id) => (await person.get(`/v1/sessions/${id}/transcript?before=999999`)).items;
const warningOf = async (person, id) => (await itemsOf(person, id)).findLast(({ topic }) => topic === "warning")?.text;
const lastRequest = () => app.model.requests.at(-1);

async function turn(session, input, steps = [], { person = app.member, ...options } = {}) {
  app.model.script(...steps, `Did ${input}.`);
  const run = await person.ask(input, { session, ...options });
  expect((await run.end()).type).toBe("run.completed");
  return run;
}

function filesOf(id) {
  const root = sessionPath(id, "workspace");
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [path.slice(root.length + 1), entry.isFile() ? readFileSync(path, "utf8") : entry.isDirectory() ? "/" : "@"];
  });
  return Object.fromEntries(entries.filter(([path]) => !/^\.git(\/|$)/.test(path)));
}

async function upload(name, text) {
  const form = new FormData();
  form.set("file", new File([text], name));
  return (await app.member.post("/v1/files", form)).id;
}

describe("a fork", () => {
  test.each(["auto", "guarded"])("has the conversation and the files as they were at its turn (%s)", async (mode) => {
    const id = await start({ mode });
    const first = await turn(
      id,
      "one",
      [shell("mkdir d empty; echo 1 >a; echo 1 >d/b; ln -s /nowhere l; mkfifo p; rm p")],
      {
        attachments: [await upload("in.txt", "sent")],
      },
    );
    const then = filesOf(id);
    await turn(id, "two", [shell("echo 2 >a; rm d/b l; rmdir d empty; echo 2 >d; mkdir n; echo 2 >n/c")], {
      attachments: [await upload("later.txt", "later")],
    });
    await turn(id, "three", [callTool("write", { file_path: "a", content: "3" })]);
    await app.member.post(`/v1/sessions/${id}/undo`, { restore_files: true });
    const now = filesOf(id);

    const copy = await fork(app.member, id, first);
    expect(filesOf(copy)).toEqual(then);
    expect(await warningOf(app.member, copy)).toBeUndefined();
    await turn(copy, "other", [shell("echo x >x")]);
    const said = lastRequest().messages.filter(({ role }) => role === "user");
    expect(said.map(({ text }) => text.split("\n")[0])).toEqual(["one", "other"]);
    expect(filesOf(id)).toEqual(now);

    const whole = await fork(app.member, id);
    expect(filesOf(whole)).toEqual(now);
    const { messages } = await app.member.get(`/v1/sessions/${whole}`);
    expect(messages.map(({ content }) => content)).toEqual(["one", "Did one.", "two", "Did two."]);
    const [{ runId }] = await itemsOf(app.member, whole);
    expect(filesOf(await fork(app.member, whole, { id: runId }))).toEqual(then);
    await app.member.post(`/v1/sessions/${whole}/undo`, { restore_files: true });
    expect(filesOf(whole)).toMatchObject(then);
  });

  test("outlives its source, with its artifacts, uploads, outputs and subagents, and adds no usage", async () => {
    const id = await start();
    const steps = [
      shell("seq 1 50000; echo made >out.txt"),
      callTool("attach_file", { file_path: "out.txt" }),
      callTool("task", { description: "Look", prompt: "Look around" }),
      shell("echo inner"),
      { text: "Nothing there.", usage: { input: 100, output: 5 } },
    ];
    await turn(id, "work", steps, { attachments: [await upload("in.txt", "sent")] });
    await share(id);
    const spent = (await app.admin.get("/v1/usage/team")).usage;
    const exported = await app.member.get(`/v1/sessions/${id}/export`);
    const [copy, spare] = [await fork(app.admin, id), await fork(app.admin, id)];
    await app.admin.delete(`/v1/sessions/${spare}`);
    expect(await app.member.get(`/v1/sessions/${id}/export`)).toBe(exported);
    expect(filesOf(id)["out.txt"]).toBe("made\n");
    await app.member.delete(`/v1/sessions/${id}`);

    const items = await itemsOf(app.admin, copy);
    const [{ attachments }, { details }] = [items[0], items.find(({ name }) => name === "shell")];
    expect(await app.admin.get(`/v1/files/${attachments[0].id}`)).toBe("sent");
    expect(await app.admin.get(items.find(({ artifact }) => artifact).artifact.url)).toBe("made\n");
    expect(await app.admin.get(`/v1/sessions/${copy}/outputs/${details.output_id}`)).toContain("\n25000\n");
    expect(items.find(({ name }) => name === "task").steps[0].output).toContain("inner");
    expect((await app.admin.get(`/v1/sessions/${copy}`)).usage.total_tokens).toBe(0);
    expect((await app.admin.get("/v1/usage/team")).usage).toEqual(spent);
    expect(
      (
        await app.admin.post("/v1/policy/backtest", {
          owner: "me",
          rules: [{ action: "deny", tool: "shell", pattern: "seq" }],
        })
      ).examined,
    ).toBe(0);
    expect((await app.member.call("GET", `/v1/sessions/${copy}`)).status).toBe(404);

    const replay = await app.admin.follow(items[0].runId, copy);
    for (const { type, data } of await replay.done) expect(eventSchemas[type].safeParse(data).error).toBeUndefined();
    await turn(copy, "again", [callTool("retrieve_output", { id: details.output_id, pattern: "^25000$" })], {
      person: app.admin,
    });
    expect(lastRequest().messages.at(-1).text).toContain("25000");
    const { entries } = await app.admin.get(`/v1/audit?action=session.forked&session_id=${id}`);
    expect(entries.at(-1)).toMatchObject({ actor: { id: app.admin.id }, details: { fork_id: copy } });
  });

  test("carries no approval, and leaves out a turn that is still going", async () => {
    const id = await start({ mode: "default" });
    app.model.script(shell("touch a"), shell("mkdir d"), "Done.");
    const first = await app.member.ask("one", { session: id });
    await first.decide("session");
    await first.decide("session", {}, 1);
    await first.end();
    const { rules } = await app.member.get("/v1/rules?scope=session");
    await app.member.patch(`/v1/rules/${rules.find(({ pattern }) => pattern === "mkdir d").id}`, { action: "deny" });
    app.model.script(shell("touch b"), shell("cp a c"));
    const live = await app.member.ask("two", { session: id });
    await live.next("approval.required");
    await live.decide("once");
    await expect.poll(() => filesOf(id)).toHaveProperty("b");
    await expect.poll(async () => (await app.member.get(`/v1/sessions/${id}`)).status).toBe("waiting");

    expect((await app.member.call("POST", `/v1/sessions/${id}/fork`, { run_id: live.id })).status).toBe(409);
    const copy = await fork(app.member, id);
    expect(filesOf(copy)).toEqual({ a: "", d: "/" });
    expect((await app.member.get(`/v1/sessions/${copy}`)).status).toBe("idle");
    expect((await app.member.get("/v1/approvals")).approvals.map(({ session_id }) => session_id)).toEqual([id]);
    app.model.script(shell("mkdir d"), shell("touch a"));
    const next = await app.member.ask("three", { session: copy });
    expect((await next.next("tool.completed")).status).toBe("denied");
    expect((await next.next("approval.required")).command).toBe("touch a");
  });

  test("leaves out what a command that is still running has written", async () => {
    const id = await start();
    await turn(id, "one", [shell("echo 1 >a")]);
    app.model.script(shell("echo 2 >a; mkdir n; echo 2 >n/b; echo begun; sleep 600"));
    await (await app.member.ask("two", { session: id })).next("tool.progress");
    expect(filesOf(await fork(app.member, id))).toEqual({ a: "1\n" });
  });

  test("of a colleague's clone has no withheld file, secret, hidden reasoning or mode of theirs", async () => {
    const { path } = makeRepository({ "a.txt": "a" });
    const workspace = await app.admin.post("/v1/workspaces", {
      name: "Repo",
      git_url: path,
      secrets: { TOKEN: "s3cr3t-value" },
    });
    const id = await start({ workspace_id: workspace.id });
    const make = shell("mkdir pay; echo 90000 >pay/q3.csv; echo s3cr3t-value >conf; echo b >>a.txt");
    await turn(id, "one", [
      { ...make, reasoning: "Private thought." },
      callTool("attach_file", { file_path: "pay/q3.csv" }),
    ]);
    const rule = await app.member.post("/v1/rules", { action: "deny", tool: "read", pattern: "pay/" });
    onTestFinished(() => app.member.delete(`/v1/rules/${rule.id}`));
    await app.member.patch(`/v1/sessions/${id}`, { shared: true, reasoning: "hidden" });

    const colleague = await app.person("member");
    const copy = await fork(colleague, id);
    expect(await colleague.get(`/v1/sessions/${copy}`)).toMatchObject({
      mode: "default",
      shared: false,
      workspace_id: workspace.id,
    });
    expect(filesOf(copy)).toEqual({ "a.txt": "ab\n" });
    expect((await colleague.get(`/v1/sessions/${copy}/patch/summary`)).files).toEqual(["a.txt"]);
    expect((await colleague.get(`/v1/sessions/${copy}/artifacts`)).artifacts).toEqual([]);
    const [{ runId }] = await itemsOf(colleague, copy);
    expect((await colleague.get(`/v1/sessions/${copy}/changes/${runId}`)).files.map((file) => file.path)).toEqual([
      "a.txt",
    ]);
    expect(await colleague.get(`/v1/sessions/${copy}/export`)).not.toContain("Private thought");
    const warning = await warningOf(colleague, copy);
    expect(warning).toMatch(/Left out.*conf, pay/);
    await turn(copy, "two", [], { person: colleague });
    expect(lastRequest().system).toContain(warning);
    expect(filesOf(await fork(app.member, id))).toEqual(filesOf(id));
  });

  test("shares a directory that its owner may use, and gets none that they may not", async () => {
    const workspace = await app.admin.post("/v1/workspaces", {
      name: "Closed",
      path: scratchFolder(),
      members: [app.member.id],
    });
    const id = await start({ workspace_id: workspace.id });
    await turn(id, "one", [shell("echo 1 >a")], { attachments: [await upload("in.txt", "sent")] });
    await share(id);
    const own = await app.member.post(`/v1/sessions/${id}/fork`, {});
    expect(own).toMatchObject({ workspace_id: workspace.id, mode: "auto", title: "Report (fork)" });
    expect(await warningOf(app.member, own.id)).toContain("as they are now");

    const outsider = await app.person("member");
    const copy = await outsider.post(`/v1/sessions/${id}/fork`, {});
    expect(copy.workspace_id).toBeNull();
    expect(await warningOf(outsider, copy.id)).toContain("workspace is not open");
    await turn(copy.id, "two", [], { person: outsider });
    expect(filesOf(copy.id)).toEqual({ uploads: "/", "uploads/in.txt": "sent" });
  });

  test("puts no upload back into a shared folder", async () => {
    const project = await app.member.post("/v1/workspaces", { name: "Reports", project: true });
    const id = await start({ workspace_id: project.id });
    await turn(id, "one", [], { attachments: [await upload("in.txt", "sent")] });
    await app.member.delete(`/v1/workspaces/${project.id}/files?path=uploads`);
    await turn(await fork(app.member, id), "two");
    expect((await app.member.get(`/v1/workspaces/${project.id}/files`)).entries).toEqual([]);
  });

  test("of a triggered run has what was posted, and what the agent saved under the same name", async () => {
    const fields = { name: "Alerts", input: "Look", timezone: "UTC", mode: "auto" };
    const schedule = await app.member.post("/v1/schedules", fields);
    const { url } = await app.member.post(`/v1/schedules/${schedule.id}/trigger`);
    app.model.script(shell("echo saved >trigger.txt"), "Seen.");
    const firing = await app.client(null).post(new URL(url).pathname, "disk full");
    await (await app.member.follow(firing.run_id, firing.session_id)).end();

    const copy = await fork(app.member, firing.session_id);
    for (const id of [copy, await fork(app.member, copy)]) {
      await turn(id, "again", [shell('cat trigger.txt "$TMPDIR/trigger.txt"')]);
      expect(lastRequest().messages.at(-1).text).toContain("saved\ndisk full");
    }
  });

  test("says what it could not put back, or that the files are gone", async () => {
    const id = await start();
    const first = await turn(id, "one", [shell("echo 1 >a")]);
    await turn(id, "two", [shell("mkdir node_modules; echo 2 >node_modules/m.js")]);
    expect(await warningOf(app.member, await fork(app.member, id, first))).toMatch(
      /could not be put back: node_modules/,
    );
    rmSync(sessionPath(id), { recursive: true });
    expect(await warningOf(app.member, await fork(app.member, id, first))).toContain("no longer stored");
  });

  test("has no summary that a later turn made", async () => {
    const id = await start();
    const turns = [];
    for (const word of ["one", "two", "three"]) turns.push(await turn(id, `${word} ${"long ".repeat(4000)}`));
    const { run_id } = await app.member.post(`/v1/sessions/${id}/compact`);
    await (await app.member.follow(run_id, id)).end();
    const isSummarised = async (run) => {
      await turn(await fork(app.member, id, run), "next");
      return lastRequest().messages[0].text.includes("was summarised");
    };
    expect([await isSummarised(turns[2]), await isSummarised()]).toEqual([false, true]);
  });

  test("of a colleague's session has no summary, nor what their model found in their other sessions", async () => {
    await turn(await start(), "The merger is with Zenith");
    const id = await start();
    await turn(id, "one", [callTool("search_sessions", { query: "merger" })]);
    const askCopy = async (person) => {
      await turn(await fork(person, id), "two", [], { person });
      return JSON.stringify(lastRequest());
    };
    await share(id);
    expect(await askCopy(app.member)).toContain("Zenith");
    expect(await askCopy(app.admin)).not.toContain("Zenith");

    await turn(id, "long ".repeat(2000));
    await app.member.post(`/v1/sessions/${id}/compact`);
    await expect.poll(async () => (await app.member.get(`/v1/sessions/${id}`)).status).toBe("idle");
    expect(await askCopy(app.member)).toContain("was summarised");
    expect(await askCopy(app.admin)).not.toContain("was summarised");
  });

  test("is made once for each Idempotency-Key, and only from a turn that stands", async () => {
    const id = await start();
    const run = await turn(id, "one", [shell("echo 1 >a")]);
    const send = (body, key) =>
      app.member.call("POST", `/v1/sessions/${id}/fork`, body, key && { "idempotency-key": key });
    const folders = readdirSync(homePath("sessions")).length;
    const answers = [...(await Promise.all([send({}, "k"), send({}, "k")])), await send({}, "k")];
    expect(answers.map(({ status, body }) => [status, body.id])).toEqual(Array(3).fill([201, answers[0].body.id]));
    expect(filesOf(answers[0].body.id)).toEqual({ a: "1\n" });
    expect(readdirSync(homePath("sessions"))).toHaveLength(folders + 1);

    const elsewhere = await turn(await start(), "other");
    expect((await send({ run_id: elsewhere.id })).status).toBe(404);
    await app.member.post(`/v1/sessions/${id}/undo`, {});
    expect((await send({ run_id: run.id })).status).toBe(409);
    expect((await send()).status).toBe(201);
  });
});
