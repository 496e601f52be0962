import { expect, test } from "vitest";
import { hold } from "@/lib/model/testing/scripted-server";
import { callTool, shell, useApp } from "@/lib/services/testing/app";

const WINDOW = 16_000;
const app = useApp({ HOLDPOINT_CONTEXT_TOKENS: String(WINDOW) });
const filler = (tokens) => "word ".repeat(tokens * 0.7);
const textOf = (request) => request.messages.map(({ text }) => text).join("\n");
const contextFull = { status: 400, error: { message: "Too long.", code: "context_length_exceeded" } };

async function converse(turns, tokensEach) {
  app.model.respond(({ input }) => `Answer to ${input.slice(0, 8)} ${filler(tokensEach)}`);
  const { id } = await app.member.post("/v1/sessions", { title: "Long" });
  for (let turn = 0; turn < turns; turn++) await (await app.member.ask(`Turn ${turn}.`, { session: id })).end();
  return id;
}

test("one long run is compacted to under half the window, and keeps what it must", async () => {
  app.model.respondWithoutTools(() => "THE SUMMARY");
  app.model.script(
    callTool("todowrite", { todos: [{ content: "Count the beans", status: "in_progress" }] }),
    shell("echo data > beans.txt; seq 200000"),
    callTool("attach_file", { file_path: "beans.txt" }),
  );
  app.model.respond((request) =>
    textOf(request).includes("THE SUMMARY") ? "Done." : { text: filler(1000), ...shell(`echo step-${request.step}`) },
  );
  const run = await app.member.ask("Count every bean", { session: { mode: "auto" } });
  expect((await run.end()).type).toBe("run.completed");

  const [{ tokens_before, tokens_after }] = run.all("compaction.finished");
  expect(tokens_before).toBeGreaterThan(WINDOW * 0.7);
  expect(tokens_after).toBeLessThan(WINDOW / 2);
  const after = textOf(app.model.requests.at(-1));
  const { output_id } = run.all("tool.completed")[1].details;
  for (const kept of ["Count every bean", "Count the beans", "beans.txt", output_id]) expect(after).toContain(kept);
  expect(after).toContain(`step-${app.model.requests.at(-2).step}`);
});

test("a provider that says it is full gets a shorter request, and people keep the whole transcript", async () => {
  const id = await converse(4, 1000);
  app.model.script(contextFull);
  const run = await app.member.ask("Latest.", { session: id });
  expect((await run.end()).type).toBe("run.completed");
  expect(run.all("compaction.started")).toHaveLength(1);
  const [refused, retried] = app.model.requests.slice(-2).map(textOf);
  expect(retried.length).toBeLessThan(refused.length / 2);
  expect(retried).toMatch(/Turn 0\.[\s\S]*Latest\.$/);
  expect((await app.member.get(`/v1/sessions/${id}`)).messages).toHaveLength(10);
});

test("the provider's own count starts a compaction when it is above ours", async () => {
  const id = await converse(1, 100);
  app.model.script({ text: "Short.", usage: { input: WINDOW * 0.9, output: 5 } });
  await (await app.member.ask("One more.", { session: id })).end();
  const run = await app.member.ask("And again.", { session: id });
  await run.end();
  expect(run.all("compaction.finished")).toHaveLength(1);
});

test("a person can compact by hand, and Stop cuts it", async () => {
  const id = await converse(3, 1000);
  const compact = async () => app.member.follow((await app.member.post(`/v1/sessions/${id}/compact`)).run_id, id);
  const before = hold();
  app.model.respondWithoutTools(() => ({ text: "Never", before }));
  const stopped = await compact();
  await before.reached;
  await stopped.stop();
  await app.model.requestsWithoutTools[0].abandoned;
  expect((await stopped.end()).type).toBe("run.stopped");

  app.model.respondWithoutTools(() => "THE SUMMARY");
  const { tokens_before, tokens_after } = await (await compact()).next("compaction.finished");
  expect(tokens_after).toBeLessThan(tokens_before);
  expect(app.model.requests).toHaveLength(3);
});

test.each([
  ["is not tried", 10, 0],
  ["is thrown away", 100, 1],
])("a summary by hand that would be no shorter %s", async (_fate, tokensEach, requests) => {
  const id = await converse(2, tokensEach);
  app.model.respondWithoutTools(() => `THE SUMMARY ${filler(1000)}`);
  const run = await app.member.follow((await app.member.post(`/v1/sessions/${id}/compact`)).run_id, id);
  await run.end();
  expect(run.all("notice")).toMatchObject([{ text: expect.stringContaining("no shorter") }]);
  expect([run.all("compaction.finished"), app.model.requestsWithoutTools.length]).toEqual([[], requests]);
  await (await app.member.ask("Next.", { session: id })).end();
  expect(textOf(app.model.requests.at(-1))).toMatch(/^Turn 0\.\nAnswer to Turn 0/);
});

test.each([
  ["our count", WINDOW, []],
  ["the provider", WINDOW / 2, [contextFull, contextFull]],
])("a message that %s finds too large fails clearly and spoils nothing", async (_who, tokens, refusals) => {
  const id = await converse(1, 10);
  app.model.script(...refusals);
  const { data } = await (await app.member.ask(filler(tokens), { session: id })).end();
  expect(data).toMatchObject({ code: "message_too_large", error: expect.stringContaining("attach it as a file") });
  expect((await (await app.member.ask("Small.", { session: id })).end()).type).toBe("run.completed");
  expect(textOf(app.model.requests.at(-1)).length).toBeLessThan(1000);
});

test("steering sent before a compaction by hand has begun is answered after it", async () => {
  const id = await converse(2, 100);
  await app.stopWorker();
  const { run_id } = await app.member.post(`/v1/sessions/${id}/compact`);
  await app.member.post(`/v1/runs/${run_id}/input`, { input: "Steered." });
  await app.startWorker();
  expect((await (await app.member.follow(run_id, id)).end()).data.output).toContain("Answer to Steered.");
});
