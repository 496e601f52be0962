import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { describe, expect, it, onTestFinished } from "vitest";
import { db } from "@/db/client";
import { gates } from "@/db/schema/sessions";
import { homePath } from "@/lib/base/config";
import { scratchWorkspace } from "@/lib/files/testing/scratch";
import { callTool, shell, useApp } from "@/lib/services/testing/app";
import { guardedSession } from "@/lib/services/testing/guarded";

const app = useApp();

const FILES = { "data/a.csv": "1\n2\n", "data/b.csv": "3\n4\n", "notes.txt": "one\ntwo\nthree\nfour\n" };
const start = (files = FILES) => guardedSession(app, scratchWorkspace(files).root);
const result = async (run, nth = 0) => run.next("tool.completed", nth);
const leftovers = () =>
  ["changes", "staging"].flatMap((name) => (existsSync(homePath(name)) ? readdirSync(homePath(name)) : []));

async function teamRule(rule) {
  const { id } = await app.admin.post("/v1/rules", { tool: "write", scope: "team", ...rule });
  onTestFinished(() => app.admin.delete(`/v1/rules/${id}`));
}

/** Counts its own runs in the session's home, which is not staged. */
const COUNTED = "echo ran >> ~/runs; ";
const timesRun = async (session) => (await result(await session.turn("cat ~/runs"))).output.match(/ran/g).length;

describe("a harmless command", () => {
  it("lands, and its row says what changed", async () => {
    const session = await start();
    const run = await session.turn("echo hi > new.txt; echo five >> notes.txt", "cat new.txt");
    expect(run.card).toBeNull();
    expect((await result(run)).details.effects).toMatchObject({
      summary: "Added `new.txt` and changed `notes.txt`",
      files: [
        { path: "new.txt", change: "added" },
        { path: "notes.txt", change: "modified" },
      ],
    });
    expect((await result(run, 1)).output).toContain("hi");
    await expect.poll(leftovers).toEqual([]);
  });

  it("shows its output but not its files while it runs, and leaves nothing when stopped", async () => {
    const session = await start();
    const before = session.tree();
    const run = await session.start("echo hi > new.txt; rm notes.txt; echo written; sleep 600");
    expect((await run.next("tool.progress")).chunk).toContain("written");
    expect(session.tree()).toEqual(before);
    await run.stop();
    expect((await run.end()).type).toBe("run.stopped");
    expect(await result(run)).toMatchObject({ status: "cancelled", output: expect.stringContaining("NONE of its") });
    expect(session.tree()).toEqual(before);
    await expect.poll(leftovers).toEqual([]);
  });

  it("leaves nothing when its worker goes, and is not run again", async () => {
    const session = await start();
    const before = session.tree();
    const run = await session.start(`${COUNTED} echo hi > new.txt; echo written; sleep 600`);
    await run.next("tool.progress");
    await app.stopWorker();
    await app.startWorker();
    await run.end();
    const { status, output } = await result(run);
    expect([status, output.match(/none of its changes/gi)]).toEqual(["interrupted", ["NONE of its changes"]]);
    expect(session.tree()).toEqual(before);
    expect(await timesRun(session)).toBe(1);
  });

  it("is judged like any other when it fails or times out", async () => {
    const session = await start();
    const timed = (command) => callTool("shell", { command: `${command}; sleep 600`, timeout: 1 });
    const run = await session.turn("touch failed; exit 3", timed("touch late"), timed("rm notes.txt"));
    expect(run.card.effects.files).toMatchObject([{ path: "notes.txt", change: "deleted" }]);
    expect(Object.keys(session.tree())).toEqual(expect.arrayContaining(["failed", "late", "notes.txt"]));
  });

  it("lands no setuid bit, and nothing through a link", async () => {
    const { root, outside } = scratchWorkspace(FILES);
    const session = await guardedSession(app, root);
    const before = readdirSync(outside);
    await session.turn(
      `echo x > tool; chmod 6755 tool; ln -s ${outside} out; mkfifo pipe`,
      "rm out; mkdir out; touch out/x",
    );
    expect(statSync(join(root, "tool")).mode & 0o7777).toBe(0o755);
    expect(session.text("out/x")).toBe("");
    expect(readdirSync(outside)).toEqual(before);
  });
});

describe("a held change", () => {
  const TIDY = `${COUNTED} rm -r data; echo done > report.txt; echo tidied`;

  it("comes after the command has run, and lands on approval without a second run", async () => {
    const session = await start();
    const before = session.tree();
    const run = await session.turn(TIDY);
    expect(run.card).toMatchObject({ tool: "shell", command: TIDY, output: expect.stringContaining("tidied") });
    expect(run.card.effects).toMatchObject({
      summary: "Deletes 2 files in `data/`, 8 bytes, that git does not hold",
      files: [
        { path: "data/a.csv", change: "deleted", diff: expect.stringContaining("-1\n") },
        { path: "data/b.csv", change: "deleted" },
        { path: "report.txt", change: "added" },
      ],
      more: 0,
    });
    expect(session.tree()).toEqual(before);

    await run.decide("once");
    await run.end();
    expect(
      run.events.map(({ type }) => type).filter((type) => /^(tool\.(started|completed)|approval)/.test(type)),
    ).toEqual(["tool.started", "approval.required", "approval.decided", "tool.completed"]);
    expect(await result(run)).toMatchObject({ status: "ok", output: expect.stringMatching(/have landed.*tidied/s) });
    expect(Object.keys(session.tree()).sort()).toEqual(["notes.txt", "report.txt"]);
    expect(await timesRun(session)).toBe(1);
    await expect.poll(leftovers).toEqual([]);
  });

  it.each([
    ["denied", (run) => run.decide("deny")],
    ["stopped", (run) => run.stop()],
    [
      "expired",
      async (run) => {
        await db()
          .update(gates)
          .set({ expiresAt: new Date(0) })
          .where(eq(gates.id, run.card.approval_id));
      },
    ],
  ])("is discarded when %s, and the model is told", async (_, settle) => {
    const session = await start();
    const before = session.tree();
    const run = await session.turn(TIDY);
    await settle(run);
    await run.end();
    const { status, output } = await result(run);
    expect(status).not.toBe("ok");
    expect(output).toMatch(/NONE of its changes to the workspace landed.*tidied/s);
    expect(output).not.toMatch(/did not run|was not run/);
    expect(session.tree()).toEqual(before);
    await expect.poll(leftovers).toEqual([]);
  });

  it("outlives its worker, holding no mount", async () => {
    const session = await start();
    const run = await session.turn(TIDY);
    await app.stopWorker();
    await run.decide("once");
    expect(session.text("data/a.csv")).toBe("1\n2\n");
    await app.startWorker();
    await run.end();
    expect(Object.keys(session.tree()).sort()).toEqual(["notes.txt", "report.txt"]);
    expect(await timesRun(session)).toBe(1);
  });

  it.each([
    ["edited", (root) => writeFileSync(join(root, "data/b.csv"), "5\n6\n"), "data/b.csv"],
    ["added to a deleted folder", (root) => writeFileSync(join(root, "data/c.csv"), "7\n"), "data/c.csv"],
    ["made under a new name", (root) => writeFileSync(join(root, "report.txt"), "mine\n"), "report.txt"],
    ["removed", (root) => rmSync(join(root, "data/a.csv")), "data"],
  ])("does not land at all if a file was %s meanwhile", async (_, change, path) => {
    const session = await start();
    const run = await session.turn(TIDY);
    change(session.root);
    const before = session.tree();
    await run.decide("once");
    await run.end();
    expect(await result(run)).toMatchObject({ status: "error", output: expect.stringContaining(path) });
    expect(session.tree()).toEqual(before);
  });

  it("lands beside a colleague's change to another file", async () => {
    const session = await start();
    const run = await session.turn(TIDY);
    writeFileSync(join(session.root, "notes.txt"), "theirs\n");
    await run.decide("once");
    await run.end();
    expect(session.text("notes.txt")).toBe("theirs\n");
    expect(session.text("report.txt")).toBe("done\n");
  });

  it("cannot be edited, since the command has run", async () => {
    const session = await start();
    const run = await session.turn(TIDY);
    const answer = await session.person.call("POST", await run.approvalPath(), {
      decision: "once",
      arguments: { command: "true" },
    });
    expect(answer.status).toBe(422);
  });

  it("holds back the later calls of its step", async () => {
    const session = await start();
    const run = await session.turn(shell("rm -r data", "ls > seen.txt"));
    expect(run.all("tool.started")).toHaveLength(1);
    await run.decide("once");
    await run.end();
    expect(session.text("seen.txt")).toBe("notes.txt\nseen.txt\n");
  });

  it("can be remembered for its folder, and no further", async () => {
    const session = await start({ ...FILES, "data/c.csv": "5\n" });
    const run = await session.turn("rm data/a.csv data/b.csv", "rm data/c.csv", "rm notes.txt");
    expect(run.card.remembers.session).toMatchObject([{ action: "allow", tool: "write", pattern: "/data/" }]);
    await run.decide("session");
    expect((await run.next("approval.required", 1)).command).toBe("rm notes.txt");
    expect(Object.keys(session.tree()).sort()).toEqual(["data", "notes.txt"]);
    const remembered = async () => (await session.person.get("/v1/rules?scope=session")).rules;
    await expect.poll(remembered).toMatchObject([{ hits: 2 }]);
  });

  it("lists the first hundred of many files", async () => {
    const session = await start(Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`data/${n}`, `${n}\n`])));
    const { card } = await session.turn("rm -r data");
    expect([card.effects.files.length, card.effects.more]).toEqual([100, 150]);
  });
});

describe("a file that changes while a command runs", () => {
  it.each(["echo five >> notes.txt", "rm notes.txt"])("is kept from %s", async (command) => {
    const session = await start();
    const run = await session.start(
      `${command}; touch other; echo waiting; until [ -e ~/signal ]; do sleep 0.02; done`,
    );
    await run.next("tool.progress");
    writeFileSync(join(session.root, "notes.txt"), `${FILES["notes.txt"]}theirs\n`);
    const before = session.tree();
    writeFileSync(homePath("sessions", session.id, "home", "signal"), "");
    await run.end();
    expect(await result(run)).toMatchObject({ status: "error", output: expect.stringContaining("notes.txt") });
    expect(session.tree()).toEqual(before);
  });
});

describe("rules", () => {
  it("deny a whole change set for one new file", async () => {
    await teamRule({ action: "deny", pattern: "*.key" });
    const session = await start();
    const before = session.tree();
    const run = await session.turn(`touch fine; python3 -c "open('data/a' + '.key', 'w')"; echo made`);
    expect(run.card).toBeNull();
    expect(await result(run)).toMatchObject({
      status: "denied",
      details: {
        refusal: { rule: { pattern: "*.key" }, changes: expect.stringContaining("a.key") },
        printed: expect.stringMatching(/^made/),
      },
    });
    expect(session.tree()).toEqual(before);
  });

  it("deny a change set that is already waiting", async () => {
    const session = await start();
    const run = await session.turn("rm -r data");
    await teamRule({ action: "deny", pattern: "data/b.csv" });
    await run.end();
    expect((await result(run)).status).toBe("denied");
    expect(session.text("data/a.csv")).toBe("1\n2\n");
  });

  it("ask about a harmless change, with their reviewers", async () => {
    await teamRule({ action: "ask", pattern: "data/**", reviewers: 1 });
    const session = await start();
    const run = await session.turn("cp notes.txt data/");
    expect(run.card).toMatchObject({ reviewers: 1, effects: { files: [{ path: "data/notes.txt", change: "added" }] } });
    expect((await session.person.call("POST", await run.approvalPath(), { decision: "once" })).status).toBe(403);
    await app.admin.post(await run.approvalPath(), { decision: "once" });
    await run.end();
    expect(session.text("data/notes.txt")).toBe(FILES["notes.txt"]);
  });

  it("that ask about a command's text do not vouch for what it does", async () => {
    await teamRule({ action: "ask", tool: "shell", pattern: "sh *" });
    const session = await start({ ...FILES, "tidy.sh": "rm -r data" });
    const run = await session.turn("sh tidy.sh");
    expect(run.all("tool.started")).toEqual([]);
    await run.decide("once");
    expect((await run.next("approval.required", 1)).effects.summary).toContain("Deletes 2 files");
  });

  it("that allow a command's text do not either", async () => {
    await teamRule({ action: "allow", tool: "shell", pattern: "rm *" });
    const session = await start();
    expect((await session.turn("rm notes.txt")).card.effects.summary).toContain("Deletes `notes.txt`");
  });

  it("still ask first about a danger outside the workspace", async () => {
    const run = await (await start()).turn("git push --force");
    expect(run.card.effects).toBeUndefined();
    expect(run.all("tool.started")).toEqual([]);
  });
});

describe("write and edit", () => {
  it("land a new file and a small edit, and wait before replacing someone's text", async () => {
    const session = await start();
    const run = await session.turn(
      callTool("write", { file_path: "new/a.txt", content: "first" }),
      callTool("write", { file_path: "new/a.txt", content: "second" }),
      callTool("edit", { file_path: "notes.txt", old_string: "two", new_string: "2" }),
      callTool("write", { file_path: "notes.txt", content: "other\n" }),
    );
    expect(run.card).toMatchObject({ tool: "write", effects: { files: [{ path: "notes.txt", change: "modified" }] } });
    expect([session.text("new/a.txt"), session.text("notes.txt")]).toEqual(["second", "one\n2\nthree\nfour\n"]);
    await run.decide("once");
    await run.end();
    expect(session.text("notes.txt")).toBe("other\n");
  });
});

describe("a private folder", () => {
  async function withUpload(...steps) {
    const { id } = await app.member.post("/v1/sessions", { title: "Test", mode: "guarded" });
    const form = new FormData();
    form.set("file", new File(["a,b\n"], "sales.csv"));
    const upload = await app.member.post("/v1/files", form);
    app.model.script(...steps, "Done.");
    return app.member.ask("Go", { session: id, attachments: [upload.id] });
  }

  it("guards uploads, and not what the session made", async () => {
    const run = await withUpload(shell("cp uploads/sales.csv mine.csv"), shell("rm mine.csv"), shell("rm -r uploads"));
    expect((await run.next("approval.required")).effects.summary).toContain("`uploads/sales.csv`");
    expect(run.all("tool.completed")).toHaveLength(2);
  });

  it("judges an unstaged command as auto does", async () => {
    const direct = (command) => callTool("shell", { command, direct: true });
    const run = await withUpload(direct("touch a"), direct("rm -r uploads"));
    expect(await run.next("approval.required")).toMatchObject({ command: "rm -r uploads" });
    expect(run.all("tool.started")).toHaveLength(1);
  });
});

describe("what cannot be staged", () => {
  it.each([{ direct: true }, { run_in_background: true }])("asks first in a shared folder: %j", async (option) => {
    const run = await (await start()).turn(callTool("shell", { command: "touch a", ...option }));
    expect(run.card.effects).toBeUndefined();
    expect(run.all("tool.started")).toEqual([]);
  });

  it("tells the model about direct, which then works", async () => {
    const session = await start();
    const command = `python3 -c "import os; os.rename('data', 'input')"`;
    const run = await session.turn(command, callTool("shell", { command, direct: true }));
    expect((await result(run)).output).toMatch(/one step\. Use mv, which copes\. With direct: true/);
    await run.decide("once");
    await run.end();
    expect(session.text("input/a.csv")).toBe("1\n2\n");
  });
});

it("is offered where staging works, but is not the API's default", async () => {
  expect((await app.member.get("/v1/health")).deps.staging).toEqual({ status: "ok" });
  expect((await app.admin.get("/v1/settings")).default_mode).toBe("guarded");
  expect((await app.member.post("/v1/sessions", {})).mode).toBe("default");
});
