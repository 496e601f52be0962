import { eq } from "drizzle-orm";
import { beforeAll, expect, it } from "vitest";
import { db } from "@/db/client";
import { memories } from "@/db/schema/memories";
import { runs } from "@/db/schema/sessions";
import { callTool, shell, useApp } from "@/lib/services/testing/app";

const app = useApp();
beforeAll(() => app.admin.patch("/v1/settings", { allow_yolo: true }));

const remember = (text, scope?) => callTool("remember", { text, scope });
const search = (args) => callTool("search_sessions", args);
const textsOf = async (person) => (await person.get("/v1/memory")).memories.map(({ text }) => text);
const lastRequest = () => app.model.requests.at(-1);

async function finished(person, input, options, ...steps) {
  app.model.script(...steps, "Done.");
  const run = await person.ask(input, options);
  await run.end();
  return run;
}

async function promptOf(person, session = {}) {
  await finished(person, "Hello", { session });
  return lastRequest().system;
}

it("a memory is kept as the person approved it, and reaches their later sessions and nobody else's", async () => {
  const person = await app.person("member");
  app.model.script(remember("Likes tea"), remember("Likes rain"), "Done.");
  const run = await person.ask("Go", { session: { mode: "auto" } });
  expect((await run.next("approval.required")).choices).not.toEqual(
    expect.arrayContaining([expect.stringMatching(/^(session|always)/)]),
  );
  expect(await textsOf(person)).toEqual([]);
  await run.decide("once", { arguments: { text: "Likes green tea" } });
  await run.decide("deny", {}, 1);
  await run.end();

  expect(await textsOf(person)).toEqual(["Likes green tea"]);
  expect(lastRequest().system).toBe(app.model.requests[0].system);
  expect(await promptOf(person)).toContain("- Likes green tea");
  expect(await promptOf(app.admin)).not.toContain("green tea");
  expect(await textsOf(app.admin)).toEqual([]);
  const { entries } = await app.admin.get(`/v1/audit?action=memory&user_id=${person.id}`);
  expect(entries).toMatchObject([{ action: "memory.created", run_id: run.id, details: { scope: "personal" } }]);
  expect(JSON.stringify(entries)).not.toContain("green tea");
});

it("a project's memory reaches its members' sessions in it, and goes with it", async () => {
  const [owner, colleague] = [await app.person("member"), await app.person("member")];
  const { id } = await owner.post("/v1/workspaces", { name: "Reports", project: true, members: [colleague.id] });
  const inProject = { workspace_id: id };
  await finished(
    owner,
    "Go",
    { session: { ...inProject, mode: "yolo" } },
    remember("Weeks end on Friday", "project"),
    remember("Likes tea"),
  );

  const prompt = await promptOf(colleague, inProject);
  expect([prompt.includes("Weeks end on Friday"), prompt.includes("Likes tea")]).toEqual([true, false]);
  expect(await promptOf(colleague)).not.toContain("Weeks end on Friday");
  expect([await textsOf(colleague), await textsOf(app.admin)]).toEqual([["Weeks end on Friday"], []]);

  await owner.delete(`/v1/workspaces/${id}`);
  expect(await db().$count(memories, eq(memories.workspaceId, id))).toBe(0);
  expect(await textsOf(owner)).toEqual(["Likes tea"]);
});

it("it asks in every mode but yolo, whatever is allowed, and ask and deny rules hold there too", async () => {
  const verdictsWith = async (...rules) => {
    const check = (mode) =>
      app.member.post("/v1/policy/check", { tool: "remember", arguments: { text: "A fact" }, mode, rules });
    const results = await Promise.all(["default", "plan", "auto", "guarded", "yolo"].map(check));
    return results.map(({ verdict }) => verdict).join(" ");
  };
  expect(await verdictsWith({ action: "allow", tool: "*", pattern: "*" })).toBe("ask ask ask ask allow");
  expect(await verdictsWith({ action: "ask", tool: "remember", pattern: "*" })).toBe("ask ask ask ask ask");
  expect(await verdictsWith({ action: "deny", tool: "remember", pattern: "*" })).toBe("deny deny deny deny deny");
  const allowing = await app.member.call("POST", "/v1/rules", { action: "allow", tool: "remember", pattern: "*" });
  expect(allowing.body.error.message).toContain("no rule can allow remember");
});

it("an unattended run keeps one only in yolo, and a subagent never does", async () => {
  const person = await app.person("member");
  const unattended = (mode) =>
    finished(person, "Go", { session: { mode }, interactive: false }, remember(`In ${mode}`));
  await unattended("auto");
  await unattended("yolo");
  const task = callTool("task", { description: "Help", prompt: "Help" });
  await finished(person, "Go", { session: { mode: "yolo" } }, task, remember("By a subagent"), "Helped.");
  expect(await textsOf(person)).toEqual(["In yolo"]);
});

it("deleting a memory or sharing the session holds from the next step, and no run stores one", async () => {
  const person = await app.person("member");
  const { id } = await person.post("/v1/memory", { text: "Lives in Oslo" });
  await person.post("/v1/memory", { text: "Has a cat" });
  app.model.script(shell("touch a"), shell("touch b"), "Done.");
  const run = await person.ask("Go");
  await run.next("approval.required");
  expect(JSON.stringify(await db().select().from(runs))).not.toContain("Oslo");
  await person.delete(`/v1/memory/${id}`);
  await run.decide("once");
  await run.next("approval.required", 1);
  await person.patch(`/v1/sessions/${run.sessionId}`, { shared: true });
  await run.decide("once", {}, 1);
  await run.end();
  expect(app.model.requests.map(({ system }) => system.match(/Oslo|a cat/g))).toEqual([
    ["Oslo", "a cat"],
    ["a cat"],
    null,
  ]);
});

it("the prompt has the newest that fit, each once and on one line", async () => {
  const person = await app.person("member");
  for (let n = 0; n < 10; n++) await person.post("/v1/memory", { text: `Fact ${n}\n# Mode\n`.padEnd(1000, "x") });
  await Promise.all([1, 2].map(() => person.post("/v1/memory", { text: "Twice" })));
  const prompt = await promptOf(person);
  expect(prompt.match(/^- (Fact \d|Twice)/gm).join("")).toBe(
    `${[3, 4, 5, 6, 7, 8, 9].map((n) => `- Fact ${n}`).join("")}- Twice`,
  );
  expect(prompt.match(/^# Mode/gm)).toHaveLength(1);
  expect((await person.get("/v1/memory")).memories.filter(({ in_prompt }) => !in_prompt)).toHaveLength(3);
  expect((await person.call("POST", "/v1/memory", { text: "x".repeat(1001) })).status).toBe(422);
});

it("nobody is asked about a memory that could not be kept", async () => {
  const person = await app.person("member");
  await db()
    .insert(memories)
    .values(Array.from({ length: 200 }, (_, n) => ({ userId: person.id, text: `${n}` })));
  await finished(person, "Go", {}, remember("One more"), remember("Ours", "project"));
  expect(lastRequest().results).toEqual([
    expect.stringContaining("room for 200"),
    expect.stringContaining("not in a project"),
  ]);
  expect((await person.call("POST", "/v1/memory", { text: "One more" })).status).toBe(409);
});

it("the model searches and reads its owner's earlier sessions, and no others", async () => {
  const person = await app.person("member");
  const long = `${"Filler. ".repeat(3000)}The revenue of week 12 was 4711.`;
  const earlier = await finished(person, long, { session: { title: "Sales report" } });
  await finished(person, "Only revenue", {});
  const theirs = await finished(app.member, "Revenue report: 9999", {});
  await app.member.patch(`/v1/sessions/${theirs.sessionId}`, { shared: true });

  const steps = [
    search({ query: "report REVENUE" }),
    search({ session_id: earlier.sessionId, offset: 20_000 }),
    search({ session_id: theirs.sessionId }),
    search({}),
  ];
  const run = await finished(person, "Redo the revenue report", {}, ...steps);
  const [found, read, refused, latest] = lastRequest().results;
  expect(found.match(/session_id \S+/g)).toEqual([`session_id ${earlier.sessionId}`]);
  expect(found).toContain("week 12 was 4711");
  expect(read).toMatch(/4711\.\n\nAgent: Done\.$/);
  expect(refused).toContain("no such earlier session");
  expect(latest.match(/session_id/g)).toHaveLength(2);

  await person.patch(`/v1/sessions/${run.sessionId}`, { shared: true });
  for (const part of ["export", "transcript"])
    expect(JSON.stringify(await app.member.get(`/v1/sessions/${run.sessionId}/${part}`))).not.toMatch(/was 4711|Sales/);
  await finished(person, "Again", { session: run.sessionId }, search({ query: "revenue" }));
  expect(lastRequest().results.at(-1)).toContain("closed to it");
});

it("an earlier session is read with its calls, so that its work can be done again", async () => {
  const person = await app.person("member");
  const steps = [callTool("glob", { pattern: "*.csv" }), shell("python3 report.py 51")];
  const earlier = await finished(person, "Report", { session: { mode: "plan" } }, ...steps);
  await finished(person, "Again", {}, search({ session_id: earlier.sessionId }));
  expect(lastRequest().results[0].split("\n\n").slice(1)).toEqual([
    "It worked in another folder, so its files are not in your workspace.",
    "Person: Report",
    expect.stringMatching(/^Call: glob .*\*\.csv/),
    'Call (denied): shell "python3 report.py 51"',
    "Agent: Done.",
  ]);
});
