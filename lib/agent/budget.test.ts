import { describe, expect, test } from "vitest";
import { db } from "@/db/client";
import { tokenUsage } from "@/db/schema/models";
import { hold } from "@/lib/model/testing/scripted-server";
import { costOf, formatCost } from "@/lib/protocol/cost";
import { startOfMonth } from "@/lib/providers/usage";
import { callTool, shell, useApp } from "@/lib/services/testing/app";

const app = useApp({ HOLDPOINT_MODEL_PRICE: "10 / 1 / 100" });

/** One cent, and too few tokens to fill a window. */
const CENT = { input: 500, output: 50 };
const step = (turn = shell("pwd")) => ({ ...turn, usage: CENT });
const spender = async (monthly_budget = null) => {
  const person = await app.person("member");
  const allow = (amount) => app.admin.patch(`/v1/users/${person.id}`, { monthly_budget: amount });
  await allow(monthly_budget);
  return { ...person, allow, spent: async () => (await person.get("/v1/me")).budget.spent };
};
const notices = (run) => run.all("notice").map(({ text }) => text);

async function addModel(name, price?) {
  return app.admin.post("/v1/providers", { name, base_url: app.model.url, models: [{ name, price }] });
}

test("cached input and cache writes have their own prices", () => {
  const usage = { input_tokens: 1e6, output_tokens: 1e5, total_tokens: 11e5, cached_input_tokens: 7e5 };
  expect(costOf(usage, { input: 10, cached_input: 1, output: 100 })).toBe(3 + 0.7 + 10);
  expect(costOf(usage, { input: 10, output: 100 })).toBe(20);
  expect(costOf({ ...usage, cache_write_tokens: 2e5 }, { input: 10, cached_input: 0, output: 0 })).toBe(3.5);
  expect([0, 0.00042, 0.016, 1234.5].map(formatCost)).toEqual(["$0.00", "$0.00042", "$0.02", "$1,234.50"]);
});

describe("booking", () => {
  test("counts replies, a title, a subagent and a summary, once each", async () => {
    const person = await spender();
    app.model.respondWithoutTools(() => step({ text: "Short" }));
    const task = callTool("task", { description: "Look", prompt: "Look" });
    app.model.script(step(task), step({ text: "Seen" }), step({ text: "A long answer. ".repeat(2000) }));
    const run = await person.ask("Go", { session: { title: null } });
    const path = `/v1/sessions/${run.sessionId}`;
    expect((await run.end()).data.usage.input_tokens).toBe(1500);
    await expect.poll(() => person.get(path)).toMatchObject({ title: "Short", cost: 0.04, unpriced_tokens: 0 });

    const { run_id } = await person.post(`${path}/compact`);
    await (await person.follow(run_id, run.sessionId)).end();
    const requests = app.model.requests.length + app.model.requestsWithoutTools.length;
    expect(requests).toBeGreaterThan(4);
    expect(await person.get("/v1/usage")).toMatchObject({ cost: requests / 100, models: [{ cost: requests / 100 }] });
    expect((await person.get(path)).cost).toBe(requests / 100);
    expect(await (await person.watch(`${path}/events`)).next("cost.updated", requests - 1)).toMatchObject({
      cost: requests / 100,
    });
  });

  test("shows none of a session's cost in its fork", async () => {
    const person = await spender();
    app.model.script(step({ text: "Done." }));
    const run = await person.ask("Go");
    await run.end();
    const fork = await person.post(`/v1/sessions/${run.sessionId}/fork`, {});
    const replay = await person.watch(`/v1/sessions/${fork.id}/events`);
    await replay.next("notice");
    expect([replay.all("run.completed").length, replay.all("cost.updated")]).toEqual([1, []]);
  });

  test("estimates a stopped stream, even if its session is being deleted", async () => {
    const person = await spender();
    app.model.script({ text: "word ".repeat(700), midway: hold() });
    const run = await person.ask("Go");
    await run.next("message.delta");
    await person.delete(`/v1/sessions/${run.sessionId}`);
    await expect.poll(async () => (await person.get("/v1/usage")).usage.output_tokens).toBe(1000);
    expect(await person.spent()).toBeGreaterThan(0.1);
  });

  test("counts an attempt that broke midway, and none that was refused", async () => {
    const person = await spender();
    const busy = { status: 429, error: "Busy", headers: { "retry-after": "0" } };
    app.model.script(busy, { text: "x".repeat(35), cut: true }, step({ text: "Done" }));
    const { usage } = (await (await person.ask("Go")).end()).data;
    expect(usage.output_tokens).toBe(10 + CENT.output);
  });
});

describe("a monthly budget", () => {
  test("warns once, fails the run, and lets Retry go on without doing anything again", async () => {
    const person = await spender(0.1);
    const lastMonth = new Date(startOfMonth().getTime() - 1);
    await db()
      .insert(tokenUsage)
      .values(
        [lastMonth, startOfMonth()].map((createdAt) => ({ userId: person.id, model: "x", cost: 0.07, createdAt })),
      );
    app.model.script(step(shell("echo 1")), step(shell("echo 2")), step(shell("echo 3")), step({ text: "Done" }));
    const run = await person.ask("Go");
    expect(await run.end()).toMatchObject({
      type: "run.failed",
      data: { code: "budget", error: expect.stringContaining("$0.10 of $0.10") },
    });
    expect(notices(run)).toEqual([expect.stringContaining("80% used: $0.08 of $0.10")]);

    const retry = async () => {
      const { run_id } = await person.post(`/v1/sessions/${run.sessionId}/retry`, {});
      return (await person.follow(run_id, run.sessionId)).end();
    };
    expect((await retry()).data.code).toBe("budget");
    expect(app.model.requests).toHaveLength(3);
    await person.allow(1);
    expect((await retry()).data.output).toBe("Done");
    const { messages } = app.model.requests[3];
    expect(messages.filter(({ role }) => role === "tool")).toHaveLength(3);
    expect(messages.filter(({ role }) => role === "user")).toHaveLength(2);
  });

  test("is the team's default unless a person has their own", async () => {
    const [plain, own] = [await spender(), await spender(5)];
    await app.admin.patch("/v1/settings", { default_monthly_budget: 0 });
    app.model.respond(() => step({ text: "Done" }));
    const ends = [await (await plain.ask("Go")).end(), await (await own.ask("Go")).end()];
    const budgets = [(await plain.get("/v1/me")).budget, (await own.get("/v1/me")).budget];
    await app.admin.patch("/v1/settings", { default_monthly_budget: null });
    expect(ends.map(({ type }) => type)).toEqual(["run.failed", "run.completed"]);
    expect(budgets).toEqual([
      { limit: 0, spent: 0 },
      { limit: 5, spent: 0.01 },
    ]);
    expect((await plain.call("PATCH", `/v1/users/${plain.id}`, { monthly_budget: 9 })).status).toBe(403);
    expect((await app.admin.call("PATCH", `/v1/users/${plain.id}`, { monthly_budget: -1 })).status).toBe(422);
  });

  test("stops a subagent, and then its parent", async () => {
    const person = await spender(0.02);
    app.model.script(step(callTool("task", { description: "Look", prompt: "Look" })), step());
    expect((await (await person.ask("Go")).end()).data.code).toBe("budget");
    expect(app.model.requests).toHaveLength(2);
  });

  test("names a model with no price, stops it when spent, and never stops a free one", async () => {
    const person = await spender(1);
    await addModel("unknown");
    const { id } = await addModel("free", { input: 0, output: 0 });
    await app.admin.patch(`/v1/providers/${id}`, { models: [{ name: "free" }] });
    app.model.respond(() => step({ text: "Done" }));
    const ask = async (model) => {
      const run = await person.ask("Go", { session: { model } });
      return { run, type: (await run.end()).type };
    };
    const { run } = await ask("unknown");
    expect(notices(run)).toEqual([expect.stringContaining("unknown has no price")]);
    const unpriced = { cost: null, unpriced_tokens: 550 };
    expect(await person.get(`/v1/sessions/${run.sessionId}`)).toMatchObject(unpriced);
    expect(await person.get("/v1/usage")).toMatchObject(unpriced);
    await person.allow(0);
    expect([(await ask("unknown")).type, (await ask("free")).type]).toEqual(["run.failed", "run.completed"]);
  });
});

test("a schedule's budget holds for each firing, and Retry does not start it afresh", async () => {
  const person = await spender();
  const { id } = await person.post("/v1/schedules", { name: "Job", input: "Go", timezone: "UTC", budget: 0.01 });
  const end = async ({ run_id, session_id }) => (await (await person.follow(run_id, session_id)).end()).data;
  app.model.script(step(), step(), step({ text: "Done" }));
  expect((await end(await person.post(`/v1/schedules/${id}/run`))).error).toMatch(/^The schedule's budget/);
  const second = await person.post(`/v1/schedules/${id}/run`);
  expect((await end(second)).usage.input_tokens).toBe(500);
  const retry = async () => end(await person.post(`/v1/sessions/${second.session_id}/retry`, {}));
  expect((await retry()).code).toBe("budget");
  await person.patch(`/v1/schedules/${id}`, { budget: null });
  expect((await retry()).output).toBe("Done");
});
