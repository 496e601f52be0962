import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { sessionPath } from "@/lib/base/config";
import { hold } from "@/lib/model/testing/scripted-server";
import { shell, useApp } from "@/lib/services/testing/app";

const app = useApp();
const stoppedByUser = { type: "run.stopped", data: { reason: "user" } };
const processesNamed = (name) =>
  execFileSync("ps", ["-A", "-o", "args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.startsWith(name));

async function expectNextTurnToWork(run) {
  app.model.script("Here again.");
  const next = await app.member.ask("Go on", { session: run.sessionId });
  expect((await next.end()).data.output).toBe("Here again.");
  return app.model.requests.at(-1).messages;
}

describe("Stop", () => {
  test("ends a run that no worker has taken", async () => {
    await app.stopWorker();
    const run = await app.member.ask("Go");
    expect(await run.stop()).toEqual({ id: run.id, status: "stop_requested" });
    expect(await run.end()).toMatchObject(stoppedByUser);
    expect(app.model.requests).toEqual([]);
  });

  test("hangs up on a provider that has not sent its headers", async () => {
    const before = hold();
    app.model.script({ text: "Never", before });
    const run = await app.member.ask("Go");
    await before.reached;
    await run.stop();
    await app.model.requests[0].abandoned;
    expect(await run.end()).toMatchObject(stoppedByUser);
    await expectNextTurnToWork(run);
  });

  test("keeps the text so far", async () => {
    app.model.script({ text: "Half of", midway: hold() });
    const run = await app.member.ask("Go");
    await run.next("message.delta");
    await run.stop();
    await run.end();
    expect(run.all("message.completed")).toMatchObject([{ text: "Half of", interrupted: true }]);
    expect((await expectNextTurnToWork(run)).map(({ text }) => text)).toEqual(["Go", "Half of", "Go on"]);
  });

  test("cancels an open approval, which can then never be given", async () => {
    app.model.script(shell("touch a", "touch b"));
    const run = await app.member.ask("Go");
    const path = await run.approvalPath(1);
    await run.stop();
    expect((await app.member.call("POST", path, { decision: "once" })).status).toBe(409);
    expect(await run.end()).toMatchObject(stoppedByUser);
    expect(run.all("approval.cancelled")).toHaveLength(2);
    expect(run.all("tool.completed")).toMatchObject([{ status: "cancelled" }, { status: "cancelled" }]);
    await expectNextTurnToWork(run);
  });

  test("beats an approval that the worker has not yet acted on", async () => {
    app.model.script(shell("touch a"));
    const run = await app.member.ask("Go");
    await run.next("approval.required");
    await app.stopWorker();
    await run.decide("once");
    await run.stop();
    await app.startWorker();
    await run.end();
    expect(run.all("tool.started")).toEqual([]);
    expect(existsSync(sessionPath(run.sessionId, "workspace", "a"))).toBe(false);
  });

  test("ends a command's whole tree, and keeps its output", async () => {
    const name = `sleeper-${randomUUID()}`;
    const sleeper = `bash -c 'exec -a ${name} sleep 600'`;
    app.model.script(shell(`setsid ${sleeper} & nohup ${sleeper} & echo begun; wait`, "touch after"));
    const run = await app.member.ask("Go", { session: { mode: "auto" } });
    await run.next("tool.progress");
    await expect.poll(() => processesNamed(name)).toHaveLength(2);
    await run.stop();
    expect(await run.end()).toMatchObject(stoppedByUser);
    await expect.poll(() => processesNamed(name)).toEqual([]);
    expect(run.all("tool.completed")).toMatchObject([
      { status: "cancelled", output: expect.stringContaining("begun") },
      { status: "cancelled" },
    ]);
    await expectNextTurnToWork(run);
  });

  test("is harmless when repeated or late, and open to an admin but not to a colleague", async () => {
    app.model.script(shell("touch a"));
    const run = await app.member.ask("Go");
    await run.next("approval.required");
    expect((await (await app.person("approver")).call("POST", `/v1/runs/${run.id}/stop`)).status).toBe(404);
    await Promise.all([1, 2, 3].map(() => app.admin.post(`/v1/runs/${run.id}/stop`)));
    expect((await run.end()).data.stopped_by.name).toBe("Admin");
    await run.stop();
    const replay = await app.member.follow(run.id, run.sessionId);
    expect(await replay.done).toEqual(run.events);
  });
});

describe("a person's limit", () => {
  test("is named to runs that start at the same moment", async () => {
    await app.admin.patch("/v1/settings", { max_active_runs_per_user: 1 });
    onTestFinished(() => app.admin.patch("/v1/settings", { max_active_runs_per_user: 8 }));
    app.model.respond(() => ({ text: "Never", before: hold() }));
    const all = await Promise.all([1, 2, 3, 4].map(() => app.member.ask("Go")));
    const queued = async () =>
      (await Promise.all(all.map(({ id }) => app.member.get(`/v1/runs/${id}`)))).filter((run) => run.queued);
    await expect.poll(queued).toHaveLength(3);
  });

  test("queues their next run, says so, and holds nobody else up", async () => {
    await app.admin.patch("/v1/settings", { max_active_runs_per_user: 1 });
    onTestFinished(() => app.admin.patch("/v1/settings", { max_active_runs_per_user: 8 }));
    const before = hold();
    app.model.respond(({ input }) => (input === "First" ? { text: "1", before } : input));
    await app.member.ask("First");
    await before.reached;
    const [second, third] = [await app.member.ask("Second"), await app.member.ask("Third")];
    expect((await second.next("notice")).text).toContain("Queued");
    expect(await app.member.get(`/v1/runs/${second.id}`)).toMatchObject({ status: "running", queued: true });

    await (await app.admin.ask("Someone else's")).end();
    await third.stop();
    expect(await third.end()).toMatchObject(stoppedByUser);
    expect(app.model.requests.map(({ input }) => input)).toEqual(["First", "Someone else's"]);
    before.release();
    expect((await second.end()).data.output).toBe("Second");
  });
});
