import { eq } from "drizzle-orm";
import { expect, it, onTestFinished } from "vitest";
import { db } from "@/db/client";
import { runs } from "@/db/schema/sessions";
import { scratchWorkspace } from "@/lib/files/testing/scratch";
import { callTool, shell, useApp } from "@/lib/services/testing/app";
import { guardedSession } from "@/lib/services/testing/guarded";

const app = useApp();

const tasks = (...prompts) => ({
  calls: prompts.map((prompt) => ({ name: "task", arguments: { description: `Do ${prompt}`, prompt } })),
});

/** Each conversation takes the steps that are listed under its first message, and then answers. */
function play(steps) {
  app.model.respond(({ input, step }) => steps[input]?.[step] ?? `Answer to ${input}`);
}
const results = (run) => run.all("tool.completed").map(({ status, output }) => [status, output]);
const requestsOf = (input) => app.model.requests.filter((request) => request.input === input);
const meet = (mine, other) => shell(`touch ${mine}; until [ -e ${other} ]; do sleep 0.05; done`);

it("subagents work side by side in the parent's workspace, each with a conversation of its own", async () => {
  play({ Go: [tasks("a", "b")], a: [meet("a", "b")], b: [meet("b", "a"), tasks("deeper")] });
  const run = await app.member.ask("Go", { session: { mode: "auto" } });
  const end = await run.end();

  expect(requestsOf("Go").at(-1).results).toEqual(["Answer to a", "Answer to b"]);
  expect(requestsOf("a")[0].messages).toHaveLength(1);
  expect(requestsOf("a")[0].tools).not.toContain("task");
  expect(requestsOf("b").at(-1).results[1]).toContain('no tool named "task"');
  expect(run.all("message.completed").map(({ text }) => text)).toEqual(["Answer to Go"]);
  expect(run.all("files.changed")).toMatchObject([{ count: 2 }]);

  const path = `/v1/sessions/${run.sessionId}`;
  const session = await app.member.get(path);
  const spent = run.all("task.event").filter(({ type }) => type === "usage.updated");
  const own = run.all("usage.updated")[0].usage.total_tokens;
  expect(end.data.usage.total_tokens).toBeGreaterThan(own + spent.at(-1).data.usage.total_tokens);
  expect(session.usage).toEqual(end.data.usage);
  expect(session.messages.map(({ content }) => content)).toEqual(["Go", "Answer to Go"]);
  expect(await (await app.member.raw("GET", `${path}/export`)).text()).toMatch(/^> .*touch a/m);

  await app.member.post(`${path}/undo`, { restore_files: true });
  expect((await app.member.raw("GET", `/v1/files?session_id=${run.sessionId}&path=a`)).status).toBe(404);
  expect((await app.member.get(path)).messages).toEqual([]);
});

it("a subagent's card is the parent's, and waits as rows through a restart", async () => {
  const session = await guardedSession(app, scratchWorkspace({ "notes.txt": "notes\n" }).root);
  play({ Go: [tasks("tidy")], tidy: [shell("rm notes.txt")] });
  const run = await session.person.ask("Go", { session: session.id });
  const card = await run.next("approval.required");
  expect(card).toMatchObject({ run_id: run.id, staged: true, task: { description: "Do tidy" } });
  expect((await session.person.get("/v1/approvals")).approvals).toMatchObject([{ run_id: run.id, input: "Go" }]);
  expect((await session.person.get(`${await run.approvalPath()}/files`)).files).toMatchObject([{ path: "notes.txt" }]);
  await expect.poll(() => session.person.get(session.path)).toMatchObject({ status: "waiting" });
  const rows = () => db().select().from(runs).where(eq(runs.sessionId, session.id));
  await expect.poll(rows).toMatchObject(Array(2).fill({ status: "waiting", leaseOwner: null }));
  expect((await app.member.call("POST", await run.approvalPath(), { decision: "once" })).status).toBe(404);

  await app.stopWorker();
  await run.decide("once");
  await app.startWorker();
  await run.end();
  expect(results(run)).toEqual([["ok", "Answer to tidy"]]);
  expect(session.tree()).toEqual({});
});

it("the parent holds no slot, and what it called next waits for the answers", async () => {
  await app.admin.patch("/v1/settings", { max_active_runs_per_user: 1 });
  onTestFinished(() => app.admin.patch("/v1/settings", { max_active_runs_per_user: 8 }));
  const prompts = [..."abcdefghij"];
  const steps = Object.fromEntries(
    prompts.map((name) => [name, [callTool("write", { file_path: name, content: name })]]),
  );
  play({ ...steps, Go: [{ calls: [...tasks(...prompts).calls, ...shell("cat *").calls] }] });
  const run = await app.member.ask("Go", { session: { mode: "auto" } });
  await run.end();
  expect(results(run).at(-1)[1]).toContain("abcdefghij");
});

it("Stop reaches a subagent that runs and one that waits, and the turn ends last", async () => {
  play({ Go: [tasks("runs", "asks")], runs: [shell("sleep 600")], asks: [shell("git push --force")] });
  const run = await app.member.ask("Go", { session: { mode: "auto" } });
  await run.next("approval.required");
  await expect.poll(() => run.all("task.event").map(({ type }) => type)).toContain("tool.started");
  await run.stop();
  expect((await app.member.call("POST", await run.approvalPath(), { decision: "once" })).status).toBe(409);
  expect((await run.end()).type).toBe("run.stopped");
  expect(results(run).map(([status]) => status)).toEqual(["cancelled", "cancelled"]);
  expect(await app.member.get(`/v1/sessions/${run.sessionId}`)).toMatchObject({ status: "idle" });
  expect((await (await app.member.ask("Next", { session: run.sessionId })).end()).type).toBe("run.completed");
});

it("a subagent goes on after its worker is lost, without running its command again", async () => {
  play({ Go: [tasks("a"), shell("cat count")], a: [shell("echo once >> count; sleep 600")] });
  const run = await app.member.ask("Go", { session: { mode: "auto" } });
  const count = () => app.member.raw("GET", `/v1/files?session_id=${run.sessionId}&path=count`);
  await expect.poll(async () => (await count()).status).toBe(200);
  expect(await app.member.get(`/v1/sessions/${run.sessionId}`)).toMatchObject({ status: "running" });
  await app.stopWorker();
  await app.startWorker();
  await run.end();
  expect(results(run)).toEqual([
    ["ok", "Answer to a"],
    ["ok", "once\n[Exit code 0]"],
  ]);
});

it("a subagent is held to the session's mode, and its failure is only its call's", async () => {
  play({ Go: [tasks("writes", "fails")], writes: [shell("touch a")], fails: [{ status: 400 }] });
  const run = await app.member.ask("Go", { session: { mode: "plan" } });
  expect((await run.end()).type).toBe("run.completed");
  expect(requestsOf("writes").at(-1).results[0]).toContain("Denied");
  expect(requestsOf("Go").at(-1).results[1]).toContain("The subagent failed");
});

it("the parent is told of a denial that its subagent passes over, with the comment", async () => {
  play({ Go: [tasks("a")], a: [shell("touch a")] });
  const run = await app.member.ask("Go");
  const card = await run.next("approval.required");
  await app.member.post(`/v1/runs/${run.id}/approvals/${card.approval_id}`, { decision: "deny", comment: "Use b" });
  await run.end();
  expect(requestsOf("Go").at(-1).results[0]).toMatch(/^Answer to a\n\n.*\n- shell "touch a": Denied by .*Use b\]$/);
  expect(requestsOf("Go").at(-1).system).toContain("todo list");
  expect(requestsOf("a").at(-1).system).not.toContain("todo list");
});
