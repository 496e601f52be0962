import { describe, expect, onTestFinished, test, vi } from "vitest";
import { transaction } from "@/db/transaction";
import { appendEvent } from "@/lib/events/append";
import { pruneDeltas } from "@/lib/events/prune";
import { hold } from "@/lib/model/testing/scripted-server";
import { eventSchemas } from "@/lib/protocol/events";
import { callTool, shell, useApp } from "@/lib/services/testing/app";
import { EventFeed } from "@/lib/services/testing/event-feed";

const app = useApp();

async function finishedRun() {
  app.model.script({ reasoning: "Hmm.", text: ["One ", "two"], ...shell("echo hi") }, "Done.");
  const run = await app.member.ask("Go");
  await run.end();
  return run;
}

describe("a run's stream", () => {
  test("sends events that fit their schemas, with headers that keep proxies from buffering", async () => {
    const run = await finishedRun();
    for (const { type, data } of run.events) {
      expect(eventSchemas[type].safeParse(data).error, type).toBeUndefined();
      expect(data).toMatchObject({ run_id: run.id, at: expect.stringMatching(/Z$/) });
    }
    const { headers } = await app.member.raw("HEAD", `/v1/runs/${run.id}/events`);
    expect(headers.get("x-accel-buffering")).toBe("no");
    expect(headers.get("cache-control")).toContain("no-transform");
  });

  test("resumes after any id with exactly the rest", async () => {
    const run = await finishedRun();
    for (const [index, { id }] of run.events.entries()) {
      const rest = await app.member.watch(`/v1/runs/${run.id}/events?after=0`, { "last-event-id": String(id) });
      expect(await rest.done).toEqual(run.events.slice(index + 1));
    }
    expect((await app.member.call("GET", `/v1/runs/${run.id}/events?after=soon`)).status).toBe(422);
  });

  test("loses only deltas and live output to pruning", async () => {
    const run = await finishedRun();
    await pruneDeltas(0);
    const replay = await app.member.follow(run.id, run.sessionId);
    expect(await replay.done).toEqual(run.events.filter(({ type }) => !/\.(delta|progress)$/.test(type)));
    expect(replay.all("reasoning.completed")).toMatchObject([{ text: "Hmm." }]);
  });

  test("carries events larger than a notification, NUL and half an emoji", async () => {
    const odd = `a\0b\ud83d ${"é".repeat(20_000)}`;
    app.model.script(
      { text: odd, ...callTool("todowrite", { todos: [{ content: odd, status: "pending" }] }) },
      "Done.",
    );
    const run = await app.member.ask(odd);
    expect((await run.end()).type).toBe("run.completed");
    expect((await run.next("tool.started")).arguments.todos[0].content).toBe(odd);
    const { messages } = await app.member.get(`/v1/sessions/${run.sessionId}`);
    expect(messages[0].content).toBe(`a\uFFFDb\uFFFD ${"é".repeat(20_000)}`);
  });

  test("keeps concurrent runs' text apart and in order", async () => {
    const words = (input) => Array.from({ length: 50 }, (_word, index) => `${input}.${index} `);
    app.model.respond(({ input }) => ({ text: words(input) }));
    const runs = await Promise.all([..."abcdef"].map((input) => app.member.ask(input)));
    for (const [index, run] of runs.entries()) {
      await run.end();
      const streamed = run.all("message.delta").map(({ text }) => text);
      expect(streamed.join("")).toBe(words("abcdef"[index]).join(""));
    }
  });
});

test("hidden reasoning reaches no route, also what was streamed while it was shown", async () => {
  const { sessionId } = await finishedRun();
  await app.member.patch(`/v1/sessions/${sessionId}`, { reasoning: "hidden" });
  app.model.script({ reasoning: "Hmm.", text: "Again." });
  await (await app.member.ask("More", { session: sessionId })).end();
  const feed = await app.member.watch(`/v1/sessions/${sessionId}/events`);
  await feed.next("run.completed", 1);
  const pages = await Promise.all(
    ["", "/export", "/transcript"].map((end) => app.member.get(`/v1/sessions/${sessionId}${end}`)),
  );
  expect(JSON.stringify([feed.events, pages])).not.toContain("Hmm");
});

test("a colleague's stream is live while the session is shared, and ends when it is not", async () => {
  const { id } = await app.member.post("/v1/sessions", { title: "Ours" });
  expect((await app.admin.call("GET", `/v1/sessions/${id}/events`)).status).toBe(404);
  await app.member.patch(`/v1/sessions/${id}`, { shared: true });
  const feed = await app.admin.watch(`/v1/sessions/${id}/events`);
  app.model.script({ text: "Live", midway: hold() });
  await app.member.ask("Go", { session: id });
  expect((await feed.next("message.delta")).text).toBe("Live");
  await app.member.patch(`/v1/sessions/${id}`, { shared: false });
  await expect.poll(() => feed.closed).toBe(true);
});

test("a client that stops reading is dropped, and resumes by id with nothing lost", async () => {
  const { id } = await app.member.post("/v1/sessions", { title: "Flood" });
  await transaction(async (tx) => {
    for (let count = 0; count < 1000; count++) {
      appendEvent(tx, { sessionId: id, runId: null }, "notice", { level: "info", text: "x".repeat(2000) });
    }
  });
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const unread = await app.member.raw("GET", `/v1/sessions/${id}/events`);
  await (await app.member.watch(`/v1/sessions/${id}/events`)).next("notice", 999);
  vi.advanceTimersByTime(20_000);

  const buffered = await new EventFeed(unread).done;
  expect(buffered.length).toBeLessThanOrEqual(200);
  const rest = await app.member.watch(`/v1/sessions/${id}/events?after=${buffered.at(-1).id}`);
  await rest.next("notice", 999 - buffered.length);
  expect([...buffered, ...rest.events].map((event) => event.id)).toEqual(
    Array.from({ length: 1000 }, (_id, at) => at + 1),
  );
});

test("the activity stream follows a person's sessions and inbox", async () => {
  const rule = await app.admin.post("/v1/rules", {
    action: "ask",
    tool: "shell",
    pattern: "touch",
    scope: "team",
    reviewers: 1,
  });
  onTestFinished(() => app.admin.delete(`/v1/rules/${rule.id}`));
  const [own, reviewing] = await Promise.all([app.member.watch("/v1/activity"), app.admin.watch("/v1/activity")]);
  expect((await reviewing.next("inbox")).count).toBe(0);
  app.model.script(shell("touch a"));
  const run = await app.member.ask("Go");
  await expect.poll(() => own.all("session").at(-1)).toMatchObject({ id: run.sessionId, status: "waiting" });
  await expect.poll(() => reviewing.all("inbox").at(-1).count).toBe(1);
  await app.member.delete(`/v1/sessions/${run.sessionId}`);
  expect((await own.next("session.deleted")).id).toBe(run.sessionId);
  await expect.poll(() => reviewing.all("inbox").at(-1).count).toBe(0);
  expect(reviewing.all("session")).toEqual([]);
});

test("the activity stream tells of a new role, with the inbox that goes with it", async () => {
  const rule = await app.admin.post("/v1/rules", {
    action: "ask",
    tool: "shell",
    pattern: "touch",
    scope: "team",
    reviewers: 1,
  });
  onTestFinished(() => app.admin.delete(`/v1/rules/${rule.id}`));
  app.model.script(shell("touch a"));
  await (await app.member.ask("Go")).next("approval.required");
  const person = await app.person("member");
  const feed = await person.watch("/v1/activity");
  for (const [role, count] of [
    ["approver", 1],
    ["member", 0],
  ]) {
    await app.admin.patch(`/v1/users/${person.id}`, { role });
    await expect.poll(() => [feed.all("viewer").at(-1)?.role, feed.all("inbox").at(-1)?.count]).toEqual([role, count]);
  }
});

test("the activity stream tells everyone when the shared sessions change", async () => {
  const path = `/v1/sessions/${(await app.member.post("/v1/sessions", {})).id}`;
  const feed = await app.admin.watch("/v1/activity");
  await feed.next("inbox");
  for (const change of [{ shared: true }, { title: "Renamed" }, { shared: false }, { shared: true }, null]) {
    const told = feed.all("sharing").length;
    await (change ? app.member.patch(path, change) : app.member.delete(path));
    expect(await feed.next("sharing", told)).toEqual({});
  }
});
