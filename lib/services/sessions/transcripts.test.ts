import { expect, it } from "vitest";
import { pool } from "@/db/client";
import { pruneDeltas } from "@/lib/events/prune";
import { callTool, shell, useApp } from "@/lib/services/testing/app";
import { lastTurn } from "@/lib/transcript/items";
import { applyEvents, EMPTY_TRANSCRIPT } from "@/lib/transcript/transcript";
import { latestTranscript } from "./transcripts";

const app = useApp();

it("gives the turns before an event, and an export, only to those who may see the session", async () => {
  app.model.script("First answer.", "Second answer.");
  const first = await app.member.ask("First.", { session: { title: 'a/b\n"報告"' } });
  await first.end();
  await (await app.member.ask("Second.", { session: first.sessionId })).end();
  const path = `/v1/sessions/${first.sessionId}`;

  const { items } = await app.member.get(`${path}/transcript`);
  expect(await app.member.get(`${path}/transcript?before=${items[2].eventId}`)).toMatchObject({
    items: [{ text: "First." }, { text: "First answer." }],
    hasEarlier: false,
  });
  const exported = await app.member.raw("GET", `${path}/export`);
  expect(exported.headers.get("content-disposition")).toContain(encodeURIComponent("a b 報告.md"));
  expect(await exported.text()).toContain("## Member\n\nSecond.\n\n## Agent\n\nSecond answer.");

  for (const route of ["transcript", "export"])
    expect((await app.admin.call("GET", `${path}/${route}`)).status).toBe(404);
});

it("exports what a denied write held, and an edited command as it was first proposed", async () => {
  app.model.script(
    callTool("write", { file_path: "plan.txt", content: "Sell it all\n" }),
    shell("touch first"),
    "Done.",
  );
  const run = await app.member.ask("Go.");
  await run.decide("deny");
  await run.decide("once", { arguments: { command: "touch second" } }, 1);
  await run.end();
  const exported = await app.member.get(`/v1/sessions/${run.sessionId}/export`);
  expect(exported).toContain("content:\n\n```text\nSell it all\n```\n\n> Denied by Member");
  expect(exported).toContain("touch second\n```\n\n**Before it was edited:**\n\n```bash\ntouch first\n```\n\n> Edited");
});

/** Pages must add up to what a replay of the whole log gives, and the newest must know all that the replay knows. */
async function expectPagesToMatchLog(sessionId: string) {
  const log =
    await pool()`select id, type, data::text from holdpoint.events where session_id = ${sessionId} order by id`;
  const whole = applyEvents(
    EMPTY_TRANSCRIPT,
    log.map((event) => ({ ...event, data: JSON.parse(event.data) })),
  );
  const latest = await latestTranscript(app.member, sessionId);
  const pages = [latest];
  while (pages[0].hasEarlier) {
    pages.unshift(await app.member.get(`/v1/sessions/${sessionId}/transcript?before=${pages[0].items[0].eventId}`));
  }
  const placeless = (items) => items.map(({ eventId: _, ...item }) => item);
  expect(placeless(pages.flatMap(({ items }) => items))).toEqual(placeless(whole.items));
  expect({ ...latest, items: [], hasEarlier: false, opening: [] }).toEqual({ ...whole, items: [] });
  expect(Math.max(...pages.map(({ items }) => items.length))).toBeLessThan(130);
  return latest;
}

it("pages through short turns, undone turns and one long turn, live or ended, as the whole log reads", async () => {
  const todos = [{ content: "Look", status: "in_progress" }];
  const looks = (step) => ({
    calls: [0, 1, 2].map((n) => ({ name: "read", arguments: { file_path: "a.txt", limit: 3 * step + n } })),
  });
  const opening = [
    callTool("todowrite", { todos }),
    shell("echo 1 > a.txt"),
    callTool("attach_file", { file_path: "a.txt" }),
  ];
  app.model.respond(({ input, step }) => {
    if (input === "Long." && step < 3) return opening[step];
    if (input === "Long.") return step < 40 ? looks(step) : shell("echo begun; sleep 300");
    return `To ${input}`;
  });
  const { id: session } = await app.member.post("/v1/sessions", { title: "Long", mode: "auto" });
  const turns = async (count) => {
    for (let turn = 0; turn < count; turn++) await (await app.member.ask(`Turn ${turn}.`, { session })).end();
  };
  await turns(15);
  expect(await expectPagesToMatchLog(session)).toMatchObject({ hasEarlier: false });

  const run = await app.member.ask("Long.", { session });
  await run.next("tool.progress");
  await app.member.post(`/v1/runs/${run.id}/input`, { input: "Unread." });
  const live = await expectPagesToMatchLog(session);
  expect(live).toMatchObject({ run: { id: run.id }, unread: [{ text: "Unread." }], artifacts: [{ runId: run.id }] });
  expect(live.items.length).toBeLessThan(40);
  expect(live.items.at(-1)).toMatchObject({ status: "running", output: "begun\n" });
  expect(lastTurn([...live.opening, ...live.items]).slice(0, 2)).toMatchObject([
    { text: "Long." },
    { details: { todos } },
  ]);

  await run.stop();
  await run.end();
  await turns(12);
  for (let turn = 0; turn < 10; turn++) await app.member.post(`/v1/sessions/${session}/undo`, {});
  await expectPagesToMatchLog(session);

  await pruneDeltas(0);
  expect(await pool()`select from holdpoint.events where type = 'tool.progress'`).toHaveLength(0);
  expect(JSON.stringify((await expectPagesToMatchLog(session)).items)).toContain("begun");
  for (let turn = 0; turn < 3; turn++) await app.member.post(`/v1/sessions/${session}/undo`, {});
  expect(await expectPagesToMatchLog(session)).toMatchObject({ artifacts: [], opening: [], hasEarlier: false });
});
