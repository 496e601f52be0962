import { existsSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { sessionPath } from "@/lib/base/config";
import { hold } from "@/lib/model/testing/scripted-server";
import { shell, useApp } from "@/lib/services/testing/app";

const app = useApp();
const lastHistory = () => app.model.requests.at(-1).messages.map(({ text }) => text);

async function converse(...inputs) {
  app.model.respond(({ input }) => ({ text: `Re: ${input}`, usage: { input: 10, output: 2 } }));
  const { id } = await app.member.post("/v1/sessions", { title: "Kept" });
  for (const input of inputs) await (await app.member.ask(input, { session: id })).end();
  return id;
}

describe("sessions", () => {
  test("are listed newest first, in pages, to their owner alone", async () => {
    const person = await app.person("member");
    for (const title of ["a", "b", "c"]) await person.post("/v1/sessions", { title });
    const first = await person.get("/v1/sessions?limit=2");
    const second = await person.get(`/v1/sessions?limit=2&cursor=${first.next_cursor}`);
    expect([...first.sessions, ...second.sessions].map(({ title }) => title)).toEqual(["c", "b", "a"]);
    expect(second.next_cursor).toBeNull();
    expect((await app.admin.get("/v1/sessions")).sessions).toEqual([]);
    expect((await app.admin.get("/v1/sessions?shared=true")).sessions).toEqual([]);
  });

  test("are searched by title and message, with wildcards as text", async () => {
    const id = await converse("Growth was 100% in 東京");
    await converse("Growth was 1000");
    const found = async (q) =>
      (await app.member.get(`/v1/sessions?q=${encodeURIComponent(q)}`)).sessions.map((s) => s.id);
    expect(await found("WAS 100%")).toEqual([id]);
    expect(await found("東京")).toEqual([id]);
    expect(await found("kept")).toHaveLength(2);
    expect(await found("_")).toEqual([]);
  });

  test("are found by words that lie apart, and by a phrase only in quotes", async () => {
    const id = await converse("The walrus budget for March", "Add tusks");
    const found = async (person, q, more = "") =>
      (await person.get(`/v1/sessions?q=${encodeURIComponent(q)}${more}`)).sessions.map((s) => s.id);
    for (const q of ["march  walrus", "tusks\u3000kept walrus", '"walrus budget" tusks', "“walrus budget”"]) {
      expect(await found(app.member, q), q).toEqual([id]);
    }
    for (const q of ["walrus april", '"walrus march"']) expect(await found(app.member, q), q).toEqual([]);
    expect(await found(app.admin, "march walrus", "&shared=true")).toEqual([]);
    await app.member.patch(`/v1/sessions/${id}`, { shared: true });
    expect(await found(app.admin, "march walrus", "&shared=true")).toEqual([id]);
  });

  test("get a generated title only when they were given none", async () => {
    const kept = await converse("Hello");
    const run = await app.member.ask("Plan the launch\nin detail", { session: { title: null } });
    await expect.poll(async () => (await app.member.get(`/v1/sessions/${run.sessionId}`)).title).toBe("Scripted title");
    expect((await app.member.get(`/v1/sessions/${kept}`)).title).toBe("Kept");
    expect(app.model.requestsWithoutTools).toHaveLength(1);
  });

  test("add up their runs' usage", async () => {
    const { usage } = await app.member.get(`/v1/sessions/${await converse("a", "b")}`);
    expect(usage).toEqual({ input_tokens: 20, output_tokens: 4, total_tokens: 24 });
  });

  test("refuse yolo until an admin allows it", async () => {
    expect((await app.member.call("POST", "/v1/sessions", { mode: "yolo" })).status).toBe(403);
    await app.admin.patch("/v1/settings", { allow_yolo: true });
    const { id } = await app.member.post("/v1/sessions", { title: "Loose", mode: "yolo" });
    await app.admin.patch("/v1/settings", { allow_yolo: false });
    app.model.script(shell("touch a"));
    expect((await (await app.member.ask("Go", { session: id })).next("approval.required")).command).toBe("touch a");
  });

  test("take their run and files with them when deleted", async () => {
    app.model.script(shell("touch a; echo begun; sleep 600"));
    const run = await app.member.ask("Go", { session: { mode: "auto" } });
    await run.next("tool.progress");
    expect((await app.member.call("DELETE", `/v1/sessions/${run.sessionId}`)).status).toBe(204);
    await run.done;
    expect((await app.member.call("GET", `/v1/runs/${run.id}`)).status).toBe(404);
    expect(existsSync(sessionPath(run.sessionId))).toBe(false);
  });

  test("give the model the team's and their own instructions, the same at every step", async () => {
    await app.admin.patch("/v1/settings", { team_instructions: "Use metric units." });
    app.model.script(shell("ls"), "Done.");
    await (await app.member.ask("Go", { session: { instructions: "Answer in French." } })).end();
    const [first, second] = app.model.requests;
    expect(first.system).toMatch(/Use metric units\.[\s\S]*Answer in French\./);
    expect([second.system, second.body.tools]).toEqual([first.system, first.body.tools]);
  });
});

describe("runs", () => {
  test("go one at a time, and once for each Idempotency-Key", async () => {
    const path = `/v1/sessions/${await converse()}/runs`;
    app.model.script({ text: "Slow", before: hold() });
    const send = (key) => app.member.call("POST", path, { input: "Go" }, { "idempotency-key": key });
    const [first, again] = await Promise.all([send("one"), send("one")]);
    expect([first.status, again.status, again.body.id]).toEqual([201, 201, first.body.id]);
    expect((await send("two")).status).toBe(409);
  });

  test("end at max_steps with a message", async () => {
    await app.admin.patch("/v1/settings", { max_steps: 2 });
    onTestFinished(() => app.admin.patch("/v1/settings", { max_steps: 200 }));
    app.model.respond(({ step }) => shell(`echo ${step}`));
    const { data } = await (await app.member.ask("Go")).end();
    expect(data).toMatchObject({ code: "max_steps", error: expect.stringContaining("2 steps") });
    expect(app.model.requests).toHaveLength(2);
  });
});

describe("steering", () => {
  test("sent during the last answer makes the run go on to read it", async () => {
    const midway = hold();
    app.model.script({ text: "In red.", midway }, "In blue.");
    const run = await app.member.ask("Paint it");
    await midway.reached;
    await app.member.post(`/v1/runs/${run.id}/input`, { input: "Blue, please" });
    midway.release();
    expect((await run.end()).data.output).toBe("In blue.");
    expect(lastHistory()).toEqual(["Paint it", "In red.", "Blue, please"]);
    expect((await app.member.call("POST", `/v1/runs/${run.id}/input`, { input: "Late" })).status).toBe(409);
  });

  test("is kept for the next turn when the run is stopped first", async () => {
    app.model.script(shell("touch a"), "Done.");
    const run = await app.member.ask("Go");
    await run.next("approval.required");
    await app.member.post(`/v1/runs/${run.id}/input`, { input: "Name it b" });
    await run.stop();
    await (await app.member.ask("Continue", { session: run.sessionId })).end();
    expect(lastHistory().join("\n")).toMatch(/Name it b\s+Continue$/);
  });
});
