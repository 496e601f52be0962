import { eq, sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { db } from "@/db/client";
import { tokenUsage } from "@/db/schema/models";
import { gates } from "@/db/schema/sessions";
import { usageReportSchema } from "@/lib/protocol/usage";
import { callTool, shell, useApp } from "@/lib/services/testing/app";

const app = useApp();
const spent = (input: number, output: number) => ({
  input_tokens: input,
  output_tokens: output,
  total_tokens: input + output,
});

test("a period with nothing in it still has every day", async () => {
  const report = usageReportSchema.parse(await app.admin.get("/v1/usage/team?days=7"));
  expect(report).toMatchObject({
    usage: spent(0, 0),
    approvals: { asked: 0, median_wait_ms: null },
    people: [],
    models: [],
  });
  expect(report.days).toHaveLength(7);
});

test("tokens add up by run, session, person and model, and outlast their session", async () => {
  app.model.respond(({ step }) => ({
    ...(step === 0 ? shell("pwd") : { text: "Looked" }),
    usage: { input: 100, output: 10 },
  }));
  const first = await app.member.ask("Look");
  expect((await first.end()).data.usage).toEqual(spent(200, 20));
  await (await app.member.ask("Again", { session: first.sessionId })).end();
  expect((await app.member.get(`/v1/sessions/${first.sessionId}`)).usage).toEqual(spent(400, 40));
  await (await app.admin.ask("Look")).end();
  await app.member.delete(`/v1/sessions/${first.sessionId}`);

  expect(await app.member.get("/v1/usage")).toMatchObject({ usage: spent(400, 40), people: [{ name: "Member" }] });
  expect(await app.admin.get("/v1/usage/team")).toMatchObject({
    usage: spent(600, 60),
    people: [
      { name: "Member", usage: spent(400, 40) },
      { name: "Admin", usage: spent(200, 20) },
    ],
    models: [{ id: "scripted", usage: spent(600, 60) }],
  });
});

test("tokens fall on their UTC day, and outside the period on none", async () => {
  const person = await app.person("member");
  const dayAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
  const times = [
    `${dayAgo(3)}T00:00:00Z`,
    `${dayAgo(3)}T23:59:59.999Z`,
    `${dayAgo(2)}T00:00:00Z`,
    `${dayAgo(9)}T12:00:00Z`,
  ];
  const row = { userId: person.id, model: "large", inputTokens: 2_000_000_000, outputTokens: 0 };
  await db()
    .insert(tokenUsage)
    .values(times.map((time) => ({ ...row, createdAt: new Date(time) })));

  const { days, usage } = usageReportSchema.parse(await person.get("/v1/usage?days=7"));
  expect(usage.total_tokens).toBe(6e9);
  expect(days.filter((day) => day.usage.total_tokens > 0).map((day) => [day.date, day.usage.total_tokens])).toEqual([
    [dayAgo(3), 4e9],
    [dayAgo(2), 2e9],
  ]);
});

test("approvals are counted by outcome, and only decided ones by their wait", async () => {
  const person = await app.person("member");
  app.model.respond(({ input, step }) => {
    if (step > 0) return "Done";
    return input === "question" ? callTool("question", { question: "Which?" }) : shell(`touch ${input}`);
  });
  for (const [decision, seconds] of [
    ["once", 10],
    ["session", 20],
    ["deny", 120],
  ] as const) {
    const run = await person.ask(decision);
    await run.decide(decision);
    await run.end();
    const closedAt = sql`${gates.createdAt} + make_interval(secs => ${seconds})`;
    await db().update(gates).set({ closedAt }).where(eq(gates.runId, run.id));
  }
  const stopped = await person.ask("stopped");
  await stopped.next("approval.required");
  await stopped.stop();
  await stopped.end();
  await (await person.ask("waiting")).next("approval.required");
  await (await person.ask("question")).next("clarify.required");

  expect((await person.get("/v1/usage")).approvals).toEqual({
    asked: 5,
    granted: 2,
    denied: 1,
    expired: 0,
    cancelled: 1,
    waiting: 1,
    median_wait_ms: 20_000,
    p90_wait_ms: 100_000,
  });
});

test("the team's report is for admins, and its period is bounded", async () => {
  expect((await app.member.call("GET", "/v1/usage/team")).status).toBe(403);
  expect((await app.admin.call("GET", "/v1/usage/team?days=0")).status).toBe(422);
  expect((await app.admin.call("GET", "/v1/usage/team?days=1000")).status).toBe(422);
});

test("deleting a session changes no figure", async () => {
  const person = await app.person("member");
  app.model.script(shell("touch a", "touch b"), "Done");
  const run = await person.ask("Go");
  await run.decide("once");
  await run.decide("deny", {}, 1);
  await run.end();
  const figures = () => Promise.all([person.get("/v1/usage"), app.admin.get("/v1/usage/team")]);
  const before = await figures();
  expect(before[0].approvals).toMatchObject({ asked: 2, granted: 1, denied: 1 });
  await person.delete(`/v1/sessions/${run.sessionId}`);
  expect(await figures()).toEqual(before);
});
