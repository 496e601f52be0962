import { existsSync, readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { sessionPath } from "@/lib/base/config";
import { shell, useApp } from "@/lib/services/testing/app";
import { decideEach } from "./approvals";
import { latestTranscript } from "./transcripts";

const app = useApp();
const fileOf = (run, name) => sessionPath(run.sessionId, "workspace", name);

beforeAll(() =>
  app.admin.post("/v1/rules", { action: "ask", tool: "shell", pattern: "mkdir", scope: "team", reviewers: 2 }),
);

/** A new member's run, once a card waits for each command of its first reply. */
async function waiting(...commands) {
  const person = await app.person("member");
  app.model.script(shell(...commands), "Done.");
  const run = await person.ask("Go");
  await run.next("approval.required", commands.length - 1);
  return { person, run, ids: run.all("approval.required").map(({ approval_id }) => approval_id) };
}

describe("one decision for several calls", () => {
  test("decides only those named, each with its own audit row, and a repeat changes nothing", async () => {
    const { person, run, ids } = await waiting("echo a >> log", "echo b >> log", "echo c >> log");
    expect(new Set(run.all("approval.required").map(({ reply_id }) => reply_id))).toEqual(
      new Set([expect.any(String)]),
    );
    const approve = () => decideEach(person, run.id, ids.slice(0, 2), { decision: "once" });

    for (const receipts of await Promise.all([approve(), approve()]))
      expect(receipts).toMatchObject([
        { command: "echo a >> log", text: "You approved it." },
        { command: "echo b >> log", text: "You approved it." },
      ]);
    await run.next("tool.completed", 1);

    expect(readFileSync(fileOf(run, "log"), "utf8")).toBe("a\nb\n");
    expect((await person.get("/v1/approvals")).approvals).toMatchObject([{ approval_id: ids[2] }]);
    const { entries } = await app.admin.get(`/v1/audit?action=approval.decided&session_id=${run.sessionId}`);
    expect(entries.map(({ command }) => command).sort()).toEqual(["echo a >> log", "echo b >> log"]);
  });

  test("from a stale tab leaves a denial standing, and says so", async () => {
    const { person, run, ids } = await waiting("touch a", "touch b");
    await run.decide("deny");

    expect(await decideEach(person, run.id, ids, { decision: "once" })).toMatchObject([
      { kind: "late", text: "It had already been denied by you, and that decision stands. It did not run." },
      { kind: "approved" },
    ]);
    await run.end();
    expect(["a", "b"].map((name) => existsSync(fileOf(run, name)))).toEqual([false, true]);
  });

  test("counts as one reviewer on each, and is refused to their owner", async () => {
    const { person, run, ids } = await waiting("mkdir a", "mkdir b");
    const kindsFor = async (who) => (await decideEach(who, run.id, ids, { decision: "once" })).map(({ kind }) => kind);
    const reviewer = await app.person("approver");

    await expect(kindsFor(person)).rejects.toThrow("Someone else must review");
    await expect(kindsFor(app.member)).rejects.toMatchObject({ code: "not_found" });
    expect(await kindsFor(reviewer)).toEqual(["agreed", "agreed"]);
    expect(await kindsFor(reviewer)).toEqual(["agreed", "agreed"]);
    expect(await kindsFor(app.admin)).toEqual(["approved", "approved"]);
    await run.end();
  });
});

describe("a decision that comes late", () => {
  test("says which command already ran", async () => {
    const { person, run, ids } = await waiting("touch original");
    await run.decide("once", { arguments: { command: "touch edited" } });
    await run.end();

    for (const decision of ["deny", "once"])
      expect(await decideEach(person, run.id, ids, { decision })).toMatchObject([
        {
          command: "touch edited",
          text: "It had already been edited and approved by you, and that decision stands. It already ran.",
        },
      ]);
  });

  test("says that Stop cancelled the call", async () => {
    const { person, run, ids } = await waiting("touch a");
    await run.stop();
    await run.end();
    expect(await decideEach(person, run.id, ids, { decision: "once" })).toMatchObject([
      { kind: "late", text: "It had already been cancelled. It did not run." },
    ]);
  });
});

test("a reviewer can read a decided approval, and another member cannot", async () => {
  const { run, ids } = await waiting("mkdir a");
  const [reviewer, path] = [await app.person("approver"), `/v1/approvals/${ids[0]}`];
  expect(await reviewer.get(path)).toMatchObject({ command: "mkdir a", outcome: null });
  await run.decide("deny", { comment: "Not today" });
  await run.end();

  expect(await reviewer.get(path)).toMatchObject({
    outcome: { decision: "deny", comment: "Not today" },
    call: { status: "denied", started: false },
  });
  expect((await app.member.call("GET", path)).status).toBe(404);
});

test("the list pages from the oldest when asked, and otherwise from the newest", async () => {
  const { person } = await waiting("touch first", "touch second", "touch third");
  const page = await person.get("/v1/approvals?order=oldest&limit=2");
  const rest = await person.get(`/v1/approvals?order=oldest&cursor=${page.next_cursor}`);
  const newest = await person.get("/v1/approvals?limit=1");

  expect([page, rest, newest].map(({ approvals }) => approvals.map(({ command }) => command))).toEqual([
    ["touch first", "touch second"],
    ["touch third"],
    ["touch third"],
  ]);
});

test.each([{ role: "member" }, { disabled: true }])(
  "an agreement leaves the inbox and the chat when its reviewer is given %o",
  async (change) => {
    const reviewer = await app.person("approver");
    const { person, run } = await waiting("mkdir a");
    await reviewer.post(await run.approvalPath(), { decision: "once" });
    await app.admin.patch(`/v1/users/${reviewer.id}`, change);

    const [listed] = (await person.get("/v1/approvals")).approvals;
    const [inChat] = (await latestTranscript(person, run.sessionId)).items.at(-1).approvals;
    expect([listed.agreed, inChat.agreed]).toEqual([[], []]);
    for (const { waiting_for } of [listed, inChat.request])
      expect(waiting_for.map(({ id }) => id)).not.toContain(reviewer.id);
  },
);
