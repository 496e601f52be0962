import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { eq, sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { db } from "@/db/client";
import { withConnection } from "@/db/connect";
import { users } from "@/db/schema/accounts";
import { runs } from "@/db/schema/sessions";
import { config, sessionPath } from "@/lib/base/config";
import { hold } from "@/lib/model/testing/scripted-server";
import { LeaseLost, withLease } from "@/lib/runs/lease";
import { LiveEvents } from "@/lib/runs/live-events";
import { shell, useApp } from "@/lib/services/testing/app";

const app = useApp();
const auto = { session: { mode: "auto" } };

async function restartWorker() {
  await app.stopWorker();
  await app.startWorker();
}

/** To the sweeper this is a worker that has died; to the worker, a lease lost while it was frozen. */
async function loseLease(run) {
  const [before] = await db().select().from(runs).where(eq(runs.id, run.id));
  await db().update(runs).set({ leaseOwner: randomUUID() }).where(eq(runs.id, run.id));
  return { runId: run.id, sessionId: run.sessionId, workerId: before.leaseOwner, epoch: before.leaseEpoch };
}

test("a leaving worker finishes its step, and the next worker takes the following one", async () => {
  const midway = hold();
  app.model.script({ text: "Looking.", midway, ...shell("echo hi") }, "Done.");
  const run = await app.member.ask("Go");
  await midway.reached;
  const stopped = app.stopWorker(60_000);
  midway.release();
  await stopped;
  await run.next("run.interrupted");
  expect(run.all("message.completed")).toMatchObject([{ text: "Looking.", interrupted: false }]);
  expect(run.all("tool.started")).toEqual([]);

  await app.startWorker();
  expect((await run.end()).type).toBe("run.completed");
  expect(run.all("run.resumed")).toMatchObject([{ reason: "external" }]);
});

test("a model request that was cut short is made again, without its text", async () => {
  app.model.script({ text: "Half", midway: hold() }, "Whole");
  const run = await app.member.ask("Go");
  await run.next("message.delta");
  await restartWorker();
  await run.end();
  expect(run.all("message.completed")).toMatchObject([
    { text: "Half", interrupted: true },
    { text: "Whole", interrupted: false },
  ]);
  expect(app.model.requests[1].messages).toEqual(app.model.requests[0].messages);
});

test.each([
  ["shuts down", restartWorker],
  ["loses its lease", loseLease],
])("a command whose worker %s is reported, blamed on no user, and not run again", async (_how, disturb) => {
  app.model.script(shell("echo x >> count; echo begun; sleep 600"), "Done.");
  const run = await app.member.ask("Go", auto);
  await run.next("tool.progress");
  await disturb(run);
  expect((await run.end()).type).toBe("run.completed");
  expect(run.all("tool.completed")).toMatchObject([{ status: "interrupted" }]);
  expect(app.model.requests[1].results[0]).not.toMatch(/user/i);
  expect(readFileSync(sessionPath(run.sessionId, "workspace", "count"), "utf8")).toBe("x\n");
});

test("a lost lease writes nothing, even once the same worker holds the run again", async () => {
  const again = hold();
  app.model.script({ text: "Half", midway: hold() }, { text: "Whole", before: again });
  const run = await app.member.ask("Go");
  await run.next("message.delta");
  const stale = await loseLease(run);
  await Promise.all([again.reached, app.model.requests[0].abandoned]);

  await expect(withLease(stale, async () => "written")).rejects.toBeInstanceOf(LeaseLost);
  const live = new LiveEvents();
  live.add(stale, { type: "message.delta", payload: { message_id: randomUUID(), text: "Stale" } });
  await live.flush(stale);
  again.release();
  await run.end();
  expect(run.all("message.delta").map(({ text }) => text)).toEqual(["Half", "Whole"]);
  expect(run.all("message.completed").map(({ text }) => text)).toEqual(["Half", "Whole"]);
});

test("a worker that loses its lease while preparing a step asks the model nothing", async () => {
  app.model.respond(() => "Done.");
  const run = await withConnection(config().DATABASE_URL, async (other) => {
    // A step reads the memories before it asks, so this holds it up as a freeze would.
    await other`begin`;
    await other`lock table holdpoint.memories`;
    const started = await app.member.ask("Go");
    await expect
      .poll(() => other`select from pg_locks where relation = 'holdpoint.memories'::regclass and not granted`)
      .toHaveLength(1);
    await loseLease(started);
    await other`commit`;
    return started;
  });
  expect((await run.end()).type).toBe("run.completed");
  expect(app.model.requests).toHaveLength(1);
});

test("a run interrupted three times in a row stops", async () => {
  app.model.respond(() => ({ text: "Never", before: hold() }));
  const run = await app.member.ask("Go");
  for (const attempt of [0, 1, 2]) {
    await app.model.request(attempt);
    await restartWorker();
  }
  expect(await run.end()).toMatchObject({ type: "run.stopped", data: { reason: "external", stopped_by: null } });
  expect(app.model.requests).toHaveLength(3);
});

test("a run and its stream go on when the database drops every connection", async () => {
  const midway = hold();
  app.model.script({ text: "Before.", midway, ...shell("echo hi") }, "After.");
  const run = await app.member.ask("Go");
  await run.next("message.delta");
  await db().execute(sql`
    select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()`);
  midway.release();
  expect((await run.end()).data.output).toBe("After.");
  expect(run.events.map(({ id }) => id)).toEqual(run.events.map((_event, index) => index + 1));
});

test("a run that slipped in while its owner was being disabled does nothing", async () => {
  const person = await app.person("member");
  await app.stopWorker();
  const run = await person.ask("Go");
  await db().update(users).set({ disabled: true }).where(eq(users.id, person.id));
  await app.startWorker();
  await expect.poll(() => db().select().from(runs).where(eq(runs.id, run.id))).toMatchObject([{ status: "stopped" }]);
  expect(app.model.requests).toEqual([]);
});
