import { beforeEach, expect, test } from "vitest";
import { db } from "@/db/client";
import { rules } from "@/db/schema/rules";
import { shell, useApp } from "@/lib/services/testing/app";

const app = useApp();
beforeEach(async () => {
  await db().delete(rules);
});

const rule = (action, pattern, more = {}) => ({ action, tool: "shell", pattern, ...more });
const bodyOf = (list, more = {}) => ({ text: JSON.stringify({ rules: list }), scope: "team", ...more });
const send = (...given) => app.admin.post("/v1/rules/import", bodyOf(...given));
const exported = async () => (await app.admin.get("/v1/rules/export?scope=team")).rules;
const verdictOf = async (command) =>
  (await app.member.post("/v1/policy/check", { tool: "shell", arguments: { command } })).verdict;

const STORED = [
  rule("allow", "a-action"),
  rule("deny", "b-note", { note: "Old" }),
  rule("deny", "c-disabled", { enabled: false }),
  rule("deny", "d-expired", { expires_at: "2001-01-01T00:00:00.000Z" }),
  rule("ask", "e-reviewers", { reviewers: 1 }),
  rule("deny", "f-same", { expires_at: "2999-01-01T00:00:00.000Z" }),
  rule("deny", "gone"),
];
const FILE = [
  rule("deny", "a-action"),
  rule("deny", "b-note", { note: "New", examples: { match: ["b-note x"], not_match: [] } }),
  rule("deny", "c-disabled"),
  rule("deny", "d-expired"),
  rule("ask", "e-reviewers", { reviewers: 2 }),
  rule("deny", "f-same", { expires_at: "2999-01-01T02:00:00+02:00" }),
  rule("deny", "new  one"),
  rule("deny", "new one"),
];

test("a preview says how each line differs, and what the file lacks", async () => {
  await send(STORED);
  const report = await send(FILE, { preview: true, mode: "match" });
  expect(report.rules.map(({ status, differences }) => [status, ...differences].join(" "))).toEqual([
    "changed action",
    "changed note examples",
    "changed enabled",
    "changed expires_at",
    "changed reviewers",
    "same",
    "new",
    "repeated",
  ]);
  expect([report.rules[0].stored.action, report.not_in_file]).toMatchObject(["allow", [{ pattern: "gone" }]]);
  expect(await exported()).toEqual(STORED);
});

test("by default nothing is changed or removed, and a rule that is off does not count as present", async () => {
  await send(STORED);
  const report = await send(FILE);
  expect(report).toMatchObject({ added: 5, updated: 0, removed: 0 });
  expect(report.rules.map(({ is_new }) => is_new)).toEqual([true, false, true, true, true, false, true, false]);
  expect(await exported()).toEqual(expect.arrayContaining(STORED));
  expect([await verdictOf("c-disabled"), await verdictOf("d-expired")]).toEqual(["deny", "deny"]);
  expect([(await send(FILE)).added, (await send(STORED)).added]).toEqual([0, 0]);
});

test("matching makes the rules the file's, in place and on record, and leaves other scopes alone", async () => {
  await send(STORED);
  await app.admin.post("/v1/rules", rule("deny", "personal"));
  const report = await send(FILE, { mode: "match" });
  expect(report).toMatchObject({ added: 1, updated: 5, removed: 1 });
  expect(await exported()).toEqual([...FILE.slice(0, 5), STORED[5], FILE[6]]);
  expect(await app.admin.get(`/v1/rules/${report.rules[0].stored.id}`)).toMatchObject({ action: "deny" });
  expect((await app.admin.get("/v1/rules?scope=user")).rules).toHaveLength(1);
  const { entries } = await app.admin.get("/v1/audit?limit=7");
  expect(entries.map(({ action }) => action)).toEqual([
    "rule.deleted",
    ...Array(5).fill("rule.updated"),
    "rule.created",
  ]);
  expect(await send(FILE, { mode: "match" })).toMatchObject({ added: 0, updated: 0, removed: 0 });
});

test("rules of every kind that share a pattern are each paired with their own line", async () => {
  const kinds = [
    ["request", "DELETE api/*"],
    ["push", "main"],
    ["sql", "prod drop"],
    ["write", "src/"],
    ["network", "example.com"],
    ["mcp__a__*", "*"],
  ];
  const all = (...actions) => kinds.flatMap(([tool, pattern]) => actions.map((action) => ({ action, tool, pattern })));
  await send(all("allow", "ask"));
  const report = await send(all("deny", "ask"), { mode: "match" });
  expect(report.rules.map(({ stored }) => stored.action)).toEqual(kinds.flatMap(() => ["allow", "ask"]));
  expect(report).toMatchObject({ added: 0, updated: kinds.length, removed: 0 });
});

test("a stale preview removes nothing, and a repeated request is no conflict", async () => {
  const stale = await send(FILE, { preview: true });
  await send([rule("deny", "added meanwhile")]);
  const refused = await app.admin.call(
    "POST",
    "/v1/rules/import",
    bodyOf(FILE, { mode: "match", if_version: stale.version }),
  );
  expect([refused.status, await exported()]).toEqual([409, [rule("deny", "added meanwhile")]]);
  const fresh = { mode: "match", if_version: (await send(FILE, { preview: true })).version };
  expect([(await send(FILE, fresh)).removed, (await send(FILE, fresh)).removed]).toEqual([1, 0]);
});

test("Claude Code's settings are imported, and settle a waiting call", async () => {
  app.model.script(shell("touch a"), "Done.");
  const run = await app.member.ask("Go");
  await run.next("approval.required");
  const text = JSON.stringify({ permissions: { allow: ["Bash(touch:*)", "WebSearch"] } });
  expect(await app.member.post("/v1/rules/import", { text })).toMatchObject({
    added: 1,
    left_out: [{ text: "WebSearch" }],
  });
  await run.end();
  expect(run.all("tool.completed")).toMatchObject([{ status: "ok" }]);
});

test("a pack whose rule is disabled is not complete", async () => {
  await app.admin.post("/v1/rules/packs", { name: "publishing", scope: "team" });
  const [{ id }] = (await app.admin.get("/v1/rules")).rules;
  await app.admin.patch(`/v1/rules/${id}`, { enabled: false });
  const { packs } = await app.admin.get("/v1/rules/packs?scope=team");
  expect(packs.find(({ name }) => name === "publishing").missing).toBe(1);
});
