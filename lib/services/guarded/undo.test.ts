import { execFileSync } from "node:child_process";
import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { eq } from "drizzle-orm";
import { describe, expect, it } from "vitest";
import { db } from "@/db/client";
import { restores } from "@/db/schema/undo";
import { homePath } from "@/lib/base/config";
import { useLivedInFolder } from "@/lib/changes/testing/lived-in-folder";
import { scratchWorkspace } from "@/lib/files/testing/scratch";
import { UNDO_LIMITS } from "@/lib/protocol/changes";
import { callTool, useApp } from "@/lib/services/testing/app";
import { guardedSession } from "@/lib/services/testing/guarded";
import { collectGarbage } from "@/lib/undo/garbage";

const app = useApp();
const livedInFolder = useLivedInFolder();

const changesOf = (session, run) => session.person.get(`${session.path}/changes/${run.id}`);
const listOf = async (session, run) =>
  (await changesOf(session, run)).files.map(({ path, state }) => `${path} ${state}`);
const restore = (session, run) => session.person.call("POST", `${session.path}/changes/${run.id}/restore`, {});

async function approvedTurn(session, step) {
  const run = await session.turn(step);
  await run.decide("once");
  await run.end();
  return run;
}

/** Starts a command that says "waiting", and ends when `finish` is called. */
async function pausedTurn(session, command, options = {}) {
  const wait = "echo waiting; until [ -e ~/signal ]; do sleep 0.02; done";
  const run = await session.start(callTool("shell", { command: `${command}; ${wait}`, ...options }));
  if (options.direct) await run.decide("once");
  await run.next("tool.progress");
  const finish = async () => {
    app.model.script("Done.");
    writeFileSync(homePath("sessions", session.id, "home", "signal"), "");
    await run.end();
  };
  return Object.assign(run, { finish });
}

describe("undoing a staged turn", () => {
  it("brings back large and ignored files", async () => {
    const files = {
      ".gitignore": "data/\n",
      "data/large": Buffer.alloc(UNDO_LIMITS.fileBytes + 1, "x"),
      "data/a": "a",
    };
    const session = await guardedSession(app, scratchWorkspace(files).root);
    const run = await approvedTurn(session, "rm -r data");
    expect((await restore(session, run)).status).toBe(200);
    expect(session.text("data/large")).toHaveLength(UNDO_LIMITS.fileBytes + 1);
    expect(session.text("data/a")).toBe("a");
  });

  it("brings back a whole repository, and takes back a commit", async () => {
    const session = await guardedSession(app, livedInFolder());
    const git = (...words) => execFileSync("git", words, { cwd: session.root, encoding: "utf8" });
    const state = () => git("log", "--all", "--format=%H %d") + git("status", "--short");
    const before = state();
    await restore(session, await approvedTurn(session, "rm -rf .git"));
    expect(state()).toBe(before);
    await restore(session, await session.turn("git commit -qam Mine"));
    expect(state()).toBe(before);
  });

  it("says what was too large to keep", async () => {
    const session = await guardedSession(app, scratchWorkspace().root);
    const run = await session.turn("mkdir node_modules && seq 1100 | split -l 1 -a 3 - node_modules/ && touch a");
    expect(await changesOf(session, run)).toMatchObject({
      files: [{ path: "a" }],
      left_out: [{ path: "node_modules", reason: "too_large" }],
    });
  });
});

describe("a colleague's change during my turn", () => {
  async function together(options) {
    const mine = await guardedSession(app, scratchWorkspace({ shared: "one\n" }).root);
    const theirs = await guardedSession(app, mine.root, mine.workspaceId);
    return { mine, theirs, run: await pausedTurn(mine, "touch mine", options) };
  }

  it.each([{}, { direct: true }])("is not mine to undo: %j", async (options) => {
    const { mine, theirs, run } = await together(options);
    app.model.reset();
    await theirs.turn(callTool("write", { file_path: "new/theirs", content: "theirs" }), "echo two >> shared");
    await run.finish();
    expect(await listOf(mine, run)).toEqual(["mine restorable"]);
    await restore(mine, run);
    expect(Object.keys(mine.tree()).sort()).toEqual(["new", "new/theirs", "shared"]);
    expect(mine.text("shared")).toBe("one\ntwo\n");
  });

  it("is a conflict where neither command was staged", async () => {
    const { mine, theirs, run } = await together({ direct: true });
    app.model.reset();
    await approvedTurn(theirs, callTool("shell", { command: "touch theirs", direct: true }));
    await run.finish();
    expect(await restore(mine, run)).toMatchObject({ status: 409 });
    expect(Object.keys(mine.tree())).toContain("theirs");
  });
});

it("keeps a directory's contents once for all its sessions, and only while one needs them", async () => {
  const first = await guardedSession(app, scratchWorkspace({ a: "a", b: "b", c: "c" }).root);
  const second = await guardedSession(app, first.root, first.workspaceId);
  const kept = () => readdirSync(homePath("workspaces", first.workspaceId, "contents")).length;
  const direct = (command) => callTool("shell", { command, direct: true });
  await approvedTurn(first, direct("echo first > a"));
  const run = await approvedTurn(second, direct("echo second > b"));
  expect(kept()).toBe(5);

  await first.person.delete(first.path);
  await collectGarbage();
  expect(kept()).toBe(4);
  await restore(second, run);
  expect(second.text("b")).toBe("b");

  await second.person.delete(second.path);
  await collectGarbage();
  expect(kept()).toBe(0);
});

describe("a direct command's undo point", () => {
  const start = () => guardedSession(app, scratchWorkspace({ a: "old" }).root);
  const overwrite = callTool("shell", { command: "printf new > a", direct: true });

  it("outlives the worker that began it", async () => {
    const session = await start();
    const run = await pausedTurn(session, "printf new > a", { direct: true });
    await app.stopWorker();
    await app.startWorker();
    await run.end();
    expect(await listOf(session, run)).toEqual(["a restorable"]);
    await restore(session, run);
    expect(session.text("a")).toBe("old");
  });

  it("restores from contents that lie with the session, as data format 1 kept them", async () => {
    const session = await start();
    const run = await approvedTurn(session, overwrite);
    renameSync(
      homePath("workspaces", session.workspaceId, "contents"),
      homePath("sessions", session.id, "undo", "contents"),
    );
    await collectGarbage();
    await restore(session, run);
    expect(session.text("a")).toBe("old");
  });

  it("lets no run start while it is being restored", async () => {
    const session = await start();
    const run = await approvedTurn(session, overwrite);
    const { body } = await restore(session, run);
    const landUntil = (landingUntil) =>
      db().update(restores).set({ landingUntil }).where(eq(restores.id, body.restore_id));

    await landUntil(new Date("2999-01-01"));
    await expect(session.start()).rejects.toThrow("being restored");
    await landUntil(null);
    expect((await (await session.person.ask("Go", { session: session.id })).end()).type).toBe("run.completed");
  });
});
