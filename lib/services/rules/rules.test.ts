import { beforeEach, describe, expect, test } from "vitest";
import { db } from "@/db/client";
import { rules } from "@/db/schema/rules";
import { shell, useApp } from "@/lib/services/testing/app";

const app = useApp();
beforeEach(async () => {
  await db().delete(rules);
});

const draft = (action, pattern, more = {}) => ({ action, tool: "shell", pattern, ...more });
const add = (person, ...fields) => person.post("/v1/rules", draft(...fields));
const check = (person, command, more = {}) =>
  person.post("/v1/policy/check", { tool: "shell", arguments: { command }, ...more });
const verdictOf = async (...args) => (await check(...args)).verdict;
const patterns = async (person, query = "") =>
  (await person.get(`/v1/rules${query}`)).rules.map((rule) => rule.pattern).sort();
const statusOf = async (person, ...request) => (await person.call(...request)).status;

describe("stored rules", () => {
  test("a rule is personal unless it says otherwise, and holds until disabled, expired or deleted", async () => {
    const { status, body: rule } = await app.member.call(
      "POST",
      "/v1/rules",
      draft("deny", "ls", { note: "Not now." }),
    );
    expect([status, rule]).toMatchObject([
      201,
      { scope: "user", owner: { name: "Member" }, author: { name: "Member" }, hits: 0 },
    ]);
    expect(await check(app.member, "ls")).toMatchObject({
      verdict: "deny",
      source: "rule",
      rule: { id: rule.id, note: "Not now." },
    });
    expect(await verdictOf(app.admin, "ls")).toBe("allow");

    const verdictAfter = async (changes) => {
      await app.member.patch(`/v1/rules/${rule.id}`, changes);
      return verdictOf(app.member, "ls");
    };
    expect(await verdictAfter({ enabled: false })).toBe("allow");
    expect(await verdictAfter({ enabled: true, expires_at: "2000-01-01T00:00:00Z" })).toBe("allow");
    expect(await verdictAfter({ expires_at: "2999-01-01T00:00:00+02:00" })).toBe("deny");
    expect(await app.member.get(`/v1/rules/${rule.id}`)).toMatchObject({ note: "Not now." });
    expect(await statusOf(app.member, "DELETE", `/v1/rules/${rule.id}`)).toBe(204);
    expect(await verdictOf(app.member, "ls")).toBe("allow");

    const { entries } = await app.admin.get("/v1/audit");
    const actions = entries.filter((entry) => entry.details?.rule_id === rule.id).map((entry) => entry.action);
    expect(actions).toEqual(["rule.deleted", "rule.updated", "rule.updated", "rule.updated", "rule.created"]);
  });

  test("members read team rules, and neither change them nor see each other's", async () => {
    const other = await app.person("approver");
    const team = await add(app.admin, "deny", "team", { scope: "team" });
    const own = await add(app.member, "allow", "own");
    expect([await patterns(other), await patterns(app.admin), await patterns(app.admin, "?owner=me")]).toEqual([
      ["team"],
      ["own", "team"],
      ["team"],
    ]);
    expect([
      await statusOf(other, "POST", "/v1/rules", draft("allow", "x", { scope: "team" })),
      await statusOf(other, "PATCH", `/v1/rules/${team.id}`, { scope: "user" }),
      await statusOf(other, "DELETE", `/v1/rules/${team.id}`),
      await statusOf(app.member, "PATCH", `/v1/rules/${own.id}`, { scope: "team" }),
      await statusOf(other, "GET", `/v1/rules/${own.id}`),
      await statusOf(other, "PATCH", `/v1/rules/${own.id}`, { enabled: false }),
      await statusOf(other, "DELETE", `/v1/rules/${own.id}`),
      await statusOf(app.admin, "DELETE", `/v1/rules/${own.id}`),
    ]).toEqual([403, 403, 403, 403, 404, 404, 404, 204]);
  });

  test("a promoted rule stays exact", async () => {
    const own = await add(app.member, "allow", "touch *", { exact: true });
    expect(await app.admin.patch(`/v1/rules/${own.id}`, { scope: "team" })).toMatchObject({
      scope: "team",
      owner: null,
      exact: true,
    });
    expect([await verdictOf(app.admin, "touch *"), await verdictOf(app.admin, "touch a")]).toEqual(["allow", "ask"]);
  });

  test.each([
    [draft("block", "a"), "action: must be allow, ask or deny"],
    [draft("deny", " "), "pattern: must not be empty"],
    [draft("deny", "echo 'a"), "not valid bash"],
    [draft("allow", "make * && ls"), "covers one command"],
    [draft("ask", "a", { reviewers: 1 }), "only a team ask rule"],
    [draft("ask", "a", { reviewers: 3, scope: "team" }), "must be 0, 1 or 2"],
    [draft("deny", "src/", { tool: "edit" }), "use the tool write"],
    [draft("deny", "*", { tool: "Bash" }), "use shell"],
    [draft("deny", "!a", { tool: "read" }), "cannot be negated"],
    [draft("deny", "example.com:443", { tool: "network" }), "no scheme, port or path"],
    [draft("deny", "git push", { examples: { match: ["git pull"] } }), "does not match “git pull”"],
    [draft("allow", "git *", { examples: { not_match: ["git status"] } }), "matches “git status”"],
  ])("%j is refused", async (body, message) => {
    const { status, body: answer } = await app.admin.call("POST", "/v1/rules", body);
    expect([status, answer.error.message]).toEqual([422, expect.stringContaining(message)]);
  });

  test("an edit must keep the rule's examples true", async () => {
    const rule = await add(app.member, "deny", "git push", {
      examples: { match: ["sudo git push"], not_match: ["git pull"] },
    });
    expect(await statusOf(app.member, "PATCH", `/v1/rules/${rule.id}`, { pattern: "git" })).toBe(422);
  });

  test("lists are searched as plain text, and paged", async () => {
    await app.member.post("/v1/rules/import", { text: "deny shell a%\ndeny shell ab\nask shell ac" });
    expect([await patterns(app.member, "?q=A%25"), await patterns(app.member, "?action=ask")]).toEqual([
      ["a%"],
      ["ac"],
    ]);
    const first = await app.member.get("/v1/rules?limit=2");
    const rest = await patterns(app.member, `?cursor=${first.next_cursor}`);
    expect([...first.rules.map((rule) => rule.pattern), ...rest].sort()).toEqual(["a%", "ab", "ac"]);
  });

  test("a new rule settles a waiting call, and counts the calls it decides", async () => {
    app.model.script(shell("touch a"), shell("touch b"), "Done.");
    const run = await app.member.ask("Go");
    await run.next("approval.required");
    const { id } = await add(app.admin, "deny", "touch", { scope: "team" });
    await run.end();
    expect(run.all("tool.completed").map((call) => call.status)).toEqual(["denied", "denied"]);
    await expect.poll(async () => (await app.admin.get(`/v1/rules/${id}`)).last_hit_at).not.toBeNull();
  });

  test("a rule for one session is seen by its owner alone, and goes with the session", async () => {
    app.model.script(shell("touch a"), "Done.");
    const run = await app.member.ask("Go");
    await run.decide("session");
    await run.end();
    const session = { session_id: run.sessionId };
    expect([await verdictOf(app.member, "touch a", session), await verdictOf(app.member, "touch a")]).toEqual([
      "allow",
      "ask",
    ]);
    expect([
      await patterns(app.member),
      await patterns(app.member, "?scope=session"),
      await patterns(app.admin, "?scope=session"),
    ]).toEqual([[], ["touch a"], []]);
    expect(
      await statusOf(app.admin, "POST", "/v1/policy/check", { tool: "todowrite", arguments: {}, ...session }),
    ).toBe(404);
    await app.member.delete(`/v1/sessions/${run.sessionId}`);
    expect(await patterns(app.member, "?scope=session")).toEqual([]);
  });
});

describe("a duplicate", () => {
  const REFUSING = "?duplicate=refuse";

  test("is a rule of its own by default, so deleting it leaves the first", async () => {
    await add(app.member, "deny", "ls");
    await app.member.delete(`/v1/rules/${(await add(app.member, "deny", "ls")).id}`);
    expect(await verdictOf(app.member, "ls")).toBe("deny");
  });

  test("is refused on request, however it is spaced and however often it is sent at once", async () => {
    const send = (pattern) => app.member.call("POST", `/v1/rules${REFUSING}`, draft("deny", pattern));
    const answers = (await Promise.all(["git push", "git push", "git  push"].map(send))).sort(
      (a, b) => a.status - b.status,
    );
    const { id } = answers[0].body;
    expect(answers.slice(1)).toMatchObject(
      Array(2).fill({ status: 409, body: { error: { details: { rule_id: id } } } }),
    );
    await app.member.patch(`/v1/rules/${id}`, { enabled: false });
    expect((await send("git push")).status).toBe(201);
  });

  test("is not made by an edit or a promotion either", async () => {
    await add(app.admin, "deny", "ls", { scope: "team" });
    const [own, other] = [await add(app.member, "deny", "ls"), await add(app.member, "deny", "pwd")];
    expect([
      await statusOf(app.member, "PATCH", `/v1/rules/${other.id}${REFUSING}`, { pattern: "ls" }),
      await statusOf(app.admin, "PATCH", `/v1/rules/${own.id}${REFUSING}`, { scope: "team" }),
      await statusOf(app.member, "PATCH", `/v1/rules/${own.id}${REFUSING}`, { note: "Only a note" }),
    ]).toEqual([409, 409, 200]);
  });
});

describe("a rule that can never match", () => {
  test("is refused with the reason, whether written, edited or imported", async () => {
    const { id } = await add(app.member, "deny", "ls");
    const refusals = await Promise.all([
      app.member.call("POST", "/v1/rules", draft("deny", "*", { tool: "shel" })),
      app.member.call("POST", "/v1/rules", draft("deny", "ls", { expires_at: "2001-01-01T00:00:00Z" })),
      app.member.call("PATCH", `/v1/rules/${id}`, { action: "allow", pattern: "docker push:*" }),
      app.member.call("POST", "/v1/rules/import", { text: "deny read secrets.txt # keys" }),
    ]);
    expect(refusals.map(({ body }) => body.error.message)).toEqual(
      ["there is no tool shel", "in the past", "docker push *", "Line 1: pattern: holds a comment"].map((text) =>
        expect.stringContaining(text),
      ),
    );
  });

  test("comes back from an export with a warning, and can still be disabled", async () => {
    const old = [draft("deny", "*", { tool: "shel" }), draft("deny", "ls", { expires_at: "2001-01-01T00:00:00Z" })];
    await app.member.post("/v1/rules/import", { text: JSON.stringify({ rules: [...old, draft("deny", "pwd")] }) });
    const listed = (await app.member.get("/v1/rules")).rules.sort((a, b) => (a.pattern < b.pattern ? -1 : 1));
    expect(listed.map(({ warning }) => warning?.split(":")[0])).toEqual(["tool", "expires_at", undefined]);
    expect(await app.member.patch(`/v1/rules/${listed[0].id}`, { enabled: false })).toMatchObject({ enabled: false });
  });
});

describe("policy/check", () => {
  test("answers the same from another thread, which many rules need", async () => {
    const many = Array.from({ length: 500 }, (_, index) => draft("deny", `make task${index}`));
    const line = "touch a && make task499";
    const result = await check(app.member, line, { rules: many });
    expect(result).toEqual(await check(app.member, line, { rules: many.slice(-1) }));
    expect(result.parts).toMatchObject([{ verdict: "ask", suggested_prefix: "touch" }, { verdict: "deny" }]);
  });

  test("given rules stand in for the stored ones, in any mode", async () => {
    await add(app.member, "deny", "make");
    expect(await verdictOf(app.member, "make", { rules: [], mode: "yolo" })).toBe("allow");
    expect(await check(app.member, "make && git commit -m a", { rules: [draft("allow", "make")] })).toMatchObject({
      verdict: "ask",
      rule: null,
      suggested_prefix: "git commit",
      parts: [
        { text: "make", verdict: "allow" },
        { text: "git commit -m a", verdict: "ask" },
      ],
    });
  });

  test("an unsaved rule is tried among the stored ones, or in place of the one that it edits", async () => {
    const { id } = await add(app.member, "deny", "make install");
    const unsaved = { draft: draft("allow", "make *") };
    expect([
      await verdictOf(app.member, "make all", unsaved),
      await verdictOf(app.member, "make install", unsaved),
      await verdictOf(app.member, "make install", { ...unsaved, replaces: id }),
      await verdictOf(app.member, "make all"),
    ]).toEqual(["allow", "deny", "allow", "ask"]);
    await expect(check(app.member, "ls", { draft: draft("deny", "ls 'a") })).rejects.toThrow("not valid bash");
  });

  test.each([{}, { command: 7 }, { command: "a".repeat(256 * 1024 + 1) }])(
    "bad arguments %# are refused",
    async (given) => {
      expect(await statusOf(app.member, "POST", "/v1/policy/check", { tool: "shell", arguments: given })).toBe(422);
    },
  );
});

test("a backtest lists the calls that would change, and only an admin's covers other people", async () => {
  const person = await app.person("member");
  app.model.script(shell("echo backtested", "echo backtested API_TOKEN=abc123", "pwd"), "Done.");
  await (await person.ask("Go")).end();
  const body = { rules: [draft("deny", "echo backtested")] };
  const result = await person.post("/v1/policy/backtest", body);
  expect(result).toMatchObject({ examined: 3, changed_count: 2 });
  expect(result.changed.map(({ command, from, to }) => [command, from, to]).sort()).toEqual([
    ["echo backtested API_TOKEN=[masked]", "allow", "deny"],
    ["echo backtested", "allow", "deny"],
  ]);
  expect((await app.member.post("/v1/policy/backtest", body)).changed).toEqual([]);
  expect(await app.admin.post("/v1/policy/backtest", { ...body, limit: 1 })).toMatchObject({
    changed_count: 2,
    changed: [{ to: "deny" }],
  });
  expect(await patterns(person)).toEqual([]);

  const { id } = await add(person, "deny", "pwd");
  const edited = await person.post("/v1/policy/backtest", { rules: [draft("ask", "pwd")], replaces: id });
  expect(edited.changed).toMatchObject([{ command: "pwd", from: "deny", to: "ask" }]);
});

test("a backtest counts a change of reviewers as a change", async () => {
  app.model.script(shell("echo reviewed"), "Done.");
  await (await app.member.ask("Go")).end();
  const asking = (reviewers) => draft("ask", "echo reviewed", { scope: "team", reviewers });
  const { id } = await app.admin.post("/v1/rules", asking(0));
  const changed = async (rule) =>
    (await app.admin.post("/v1/policy/backtest", { rules: [rule], replaces: id })).changed;
  expect(await changed(asking(2))).toMatchObject([{ from: "ask", to: "ask", from_reviewers: 0, to_reviewers: 2 }]);
  expect(await changed(asking(0))).toEqual([]);
});

describe("files and packs", () => {
  test("a preview changes nothing, and one bad line stops the whole import", async () => {
    const text = "deny shell a\nmaybe shell b";
    expect(await app.member.post("/v1/rules/import", { text, preview: true })).toMatchObject({
      added: 0,
      problems: [{ line: 2 }],
    });
    const { status, body } = await app.member.call("POST", "/v1/rules/import", { text });
    expect([status, body.error.message]).toEqual([422, expect.stringContaining("Line 2")]);
    expect(await statusOf(app.member, "POST", "/v1/rules/import", { text: "deny shell a", scope: "team" })).toBe(403);
    expect(await patterns(app.member)).toEqual([]);
  });

  test("an export imports elsewhere, once however often it is sent", async () => {
    await add(app.member, "allow", "rm -r *", { exact: true });
    const text = await (await app.member.raw("GET", "/v1/rules/export")).text();
    const sent = await Promise.all([1, 2, 3].map(() => app.admin.post("/v1/rules/import", { text, scope: "team" })));
    expect(sent.map(({ added }) => added).sort()).toEqual([0, 0, 1]);
    expect((await app.admin.get("/v1/rules?scope=team")).rules).toMatchObject([{ pattern: "rm -r *", exact: true }]);
  });

  test.each([
    ["secrets", "cat api/.env", "deny", "cat .env.example"],
    ["git-history", "git push -f", "deny", "git push"],
    ["cloud-deletes", "aws --profile a ec2 terminate-instances", "ask", "aws ec2 describe-instances"],
    ["publishing", "npm publish --tag next", "ask", "npm pack"],
  ])("the %s pack holds back %j", async (name, command, verdict, harmless) => {
    const { added } = await app.admin.post("/v1/rules/packs", { name, scope: "team" });
    const { packs } = await app.admin.get("/v1/rules/packs?scope=team");
    expect(packs.filter((pack) => pack.missing === 0).map((pack) => [pack.name, pack.rules.length])).toEqual([
      [name, added],
    ]);
    const yolo = { mode: "yolo" };
    expect([await verdictOf(app.member, command, yolo), await verdictOf(app.member, harmless, yolo)]).toEqual([
      verdict,
      "allow",
    ]);
  });
});
