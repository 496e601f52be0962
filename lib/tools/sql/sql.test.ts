import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { withConnection } from "@/db/connect";
import { faultyRelay } from "@/lib/connections/testing/faulty-relay";
import { makeShop } from "@/lib/connections/testing/shop";
import { callTool, useApp } from "@/lib/services/testing/app";
import { scratchFolder } from "@/lib/tools/testing/scratch-folder";
import { serve } from "@/lib/tools/testing/web-server";

const app = useApp();
let shop;
let connection;
let count = 0;

beforeAll(async () => {
  shop = await makeShop();
  await shop.run(`
    create table items (order_id int references orders on delete cascade);
    create function close_all() returns void language sql as $$ update orders set status = 'closed' $$`);
});
beforeEach(async () => {
  await shop.run(`
    truncate orders restart identity cascade;
    insert into orders (note) select 'order ' || n from generate_series(1, 10) as n`);
  connection = await app.admin.post("/v1/connections", { name: `shop${++count}`, kind: "postgres", url: shop.url });
});

const change = (fields) => app.admin.patch(`/v1/connections/${connection.id}`, fields);
const rule = (action, verb, more = {}, person = app.admin) =>
  person.post("/v1/rules", { action, tool: "sql", pattern: `${connection.name} ${verb}`, scope: "team", ...more });
const closed = async () => (await shop.run("select id from orders where status = 'closed'")).length;
const backends = async (state = "%") =>
  (
    await shop.run(`select from pg_stat_activity where datname = current_database()
     and application_name = 'holdpoint agent' and state like '${state}'`)
  ).length;
const CLOSE_THREE = "update orders set status = 'closed' where note in ('order 1', 'order 2', 'order 3')";

function start(query, more = {}, session = {}) {
  app.model.script(callTool("sql", { connection: connection.name, query, ...more }), { text: "Done." });
  return app.member.ask("Go", { session });
}
async function resultOf(run) {
  await run.end();
  return run.next("tool.completed");
}
const ran = async (...args) => resultOf(await start(...args));
async function approved(...args) {
  const run = await start(...args);
  await run.decide("once");
  return resultOf(run);
}

describe("a read", () => {
  test("runs at once, even in plan mode, and gives values as Postgres writes them", async () => {
    const query = `select 9007199254740993 as n, null as n, '' as e, 'a,"b"' as t, date '2024-02-29' as d, array[1] as a;`;
    expect(await ran(query, {}, { mode: "plan" })).toMatchObject({
      status: "ok",
      output: 'n,n,e,t,d,a\n9007199254740993,NULL,"","a,""b""",2024-02-29,{1}\n[1 row]',
    });
    expect((await ran("select id from orders where false")).output).toBe("id\n[0 rows]");
    expect((await ran("explain delete from orders")).output).toContain("Delete on orders");
  });

  test("gives only the first rows, and the start of a long value", async () => {
    expect((await ran("select generate_series(1, 1e12::bigint) as n")).output).toMatch(/\n100\n\[The first 100 rows;/);
    expect((await ran("select repeat('x', 1000000)")).output).toMatch(/x… \(1000000 bytes\)\n\[1 row\]$/);
    expect((await ran("select repeat(repeat('x', 1000), 200000)")).output).toContain("over 64 MiB");
  });

  test.each([
    ["select close_all()", "read-only transaction"],
    ["select 1; update orders set status = 'closed'", "2 statements"],
    ["select * from order", "syntax error"],
    ["update missing set a = 1", 'relation "missing" does not exist'],
    ["update orders set status = null", "not-null"],
  ])("%s fails with its cause, and asks nobody", async (query, cause) => {
    expect(await ran(query)).toMatchObject({ status: "error", output: expect.stringContaining(cause) });
    expect(await closed()).toBe(0);
  });

  test("is closed to those who are no members", async () => {
    await change({ members: [] });
    expect((await ran("select 1")).output).toContain(`no postgres connection named "${connection.name}"`);
  });
});

describe("a write", () => {
  test.each(["auto", "guarded"])(
    "asks in %s mode with its count, holds nothing, and commits once approved",
    async (mode) => {
      const run = await start(`${CLOSE_THREE} returning id`, {}, { mode });
      expect((await run.next("approval.required")).effects).toEqual({ summary: "Updates 3 rows in orders", rows: 3 });
      await expect.poll(backends).toBe(0);
      expect(await closed()).toBe(0);
      await run.decide("once");
      expect((await resultOf(run)).output).toBe("id\n1\n2\n3\n[Committed. UPDATE 3: 3 rows]");
      expect(await closed()).toBe(3);
    },
  );

  test.each(["default", "guarded"])("asks again in %s mode if the count has changed", async (mode) => {
    const run = await start(CLOSE_THREE, {}, { mode });
    await run.next("approval.required");
    await shop.run("insert into orders (note) values ('order 1')");
    await run.decide("once");
    expect(await run.next("approval.required", 1)).toMatchObject({ effects: { rows: 4 }, asked_again: true });
    expect(await closed()).toBe(0);
    await run.decide("once", {}, 1);
    expect([(await resultOf(run)).status, await closed()]).toEqual(["ok", 4]);
  });

  test.each([
    ["delete from orders where id = 1", 1, "Deletes 2 rows from items and 1 row from orders (its own count is 1)"],
    [
      "with gone as (delete from orders where id > 4 returning id) select count(*) from gone",
      6,
      "Deletes 6 rows from orders",
    ],
    [
      "merge into orders using (values (1), (99)) as s (id) on s.id = orders.id when matched then update set note = '' when not matched then insert (id) values (s.id)",
      2,
      "Inserts 1 row into orders and updates 1 row in orders",
    ],
    ["delete from orders where false", 0, "Changes no rows"],
  ])("the card for %s", async (query, rows, summary) => {
    await shop.run("insert into items values (1), (1)");
    const run = await start(query);
    expect((await run.next("approval.required")).effects).toEqual({ rows, summary });
    await run.decide("deny");
    expect([(await resultOf(run)).status, (await shop.run("table orders")).length]).toEqual(["denied", 10]);
  });

  test("is tried once, and not at all where the trial is off", async () => {
    const insert = "insert into orders default values returning id";
    expect((await approved(insert)).output).toMatch(/^id\n12\n/);
    await change({ trial: false });
    const run = await start(insert);
    expect((await run.next("approval.required")).effects).toBeUndefined();
    await run.decide("once");
    expect((await resultOf(run)).output).toMatch(/^id\n13\n/);
  });

  test("whose trial meets a lock asks without a count", () =>
    withConnection(shop.url, async (sql) => {
      const other = await sql.reserve();
      await other.unsafe("begin; lock orders");
      const run = await start(CLOSE_THREE);
      expect((await run.next("approval.required")).effects).toEqual({ summary: expect.stringContaining("met a lock") });
      await other.unsafe("rollback");
      other.release();
      await run.decide("once");
      expect([(await resultOf(run)).status, await closed()]).toEqual(["ok", 3]);
    }));

  test("that was edited to change other rows shows its own count first", async () => {
    const run = await start(CLOSE_THREE);
    await run.decide("once", {
      arguments: { connection: connection.name, query: "update orders set status = 'closed'" },
    });
    expect([(await run.next("approval.required", 1)).effects.rows, await closed()]).toEqual([10, 0]);
  });

  test("may depend on a table that an earlier call of its step makes", async () => {
    const queries = ["create table drafts (n int)", "insert into drafts values (1), (2)"];
    const calls = queries.map((query) => ({ name: "sql", arguments: { connection: connection.name, query } }));
    app.model.script({ calls }, "Done.");
    const run = await app.member.ask("Go");
    await run.decide("once");
    expect((await run.next("approval.required", 1)).effects.rows).toBe(2);
    await run.decide("once", {}, 1);
    await run.end();
    expect(await shop.run("table drafts")).toHaveLength(2);
  });

  test("comes with the server's warnings and first notices", async () => {
    expect((await approved("grant select on pg_class to public")).output).toBe(
      'WARNING: no privileges were granted for "pg_class"\n[Committed. GRANT]',
    );
    const { output } = await approved("do $$ begin for n in 1..50 loop raise notice 'Row %', n; end loop; end $$");
    expect(output).toMatch(/^NOTICE: Row 1\n.*Row 20\n\[And 30 more notices\]\n\[Committed. DO\]$/s);
  });

  test("is not even tried in plan mode, under a deny, or where nobody can be asked", async () => {
    const query = "insert into orders default values";
    app.model.script(callTool("sql", { connection: connection.name, query }), "Done.");
    const results = [await resultOf(await app.member.ask("Go", { interactive: false }))];
    results.push(await ran(query, {}, { mode: "plan" }));
    await rule("deny", "insert");
    results.push(await ran(query));
    expect(results.map(({ status }) => status)).toEqual(["denied", "denied", "denied"]);
    expect(await shop.run("select last_value::int from orders_id_seq")).toEqual([{ last_value: 10 }]);
  });

  test.each([
    ["create index concurrently on orders (note)", "CREATE INDEX", 0],
    ["do $$ begin perform close_all(); commit; end $$", "DO", 10],
  ])("%s runs outside a transaction", async (query, tag, changed) => {
    expect([(await approved(query)).output, await closed()]).toEqual([`[Committed. ${tag}]`, changed]);
  });
});

describe("a statement that drops or empties", () => {
  beforeAll(async () => {
    await withConnection(shop.superuserUrl, (sql) =>
      sql.unsafe(`create schema old authorization ${/clerk_\w+/.exec(shop.url)[0]}`),
    );
    await shop.run(`
      create table old."Log ""1" (n int) partition by range (n);
      create table old.early partition of old."Log ""1" default;
      insert into old.early values (1), (2);
      create table hidden as select 1 as n;
      alter table hidden enable row level security, force row level security`);
  });

  test.each([
    ["truncate orders cascade", "every table that refers", "Deletes 10 rows from orders and 1 row from items"],
    ["DROP TABLE IF EXISTS Orders, gone CASCADE", "all its rows, and all that depends", "Deletes 10 rows from orders"],
    ['drop table old."Log ""1"', "all its rows", "Deletes 2 rows from old.early"],
    ["drop schema old cascade", "Deletes a schema", "Deletes 2 rows from old.early"],
    ["truncate hidden", "Empties a table", "The rows were not counted, because they could not be read"],
    ["alter table orders drop note", "a column with all its values", undefined],
    ["drop function close_all", "Drops part of a database", undefined],
  ])("%s says what it loses", async (query, warning, summary) => {
    await shop.run("insert into items values (1)");
    const run = await start(query);
    const { pattern_key, description, reason, effects } = await run.next("approval.required");
    expect(pattern_key).toMatch(/^sql_(drop|truncate)$/);
    expect([description, effects]).toEqual([expect.stringContaining(warning), summary && { summary }]);
    expect(reason).toMatch(/^No rule allows/);
    await run.decide("deny");
    await run.end();
  });

  test("runs once approved, though rows have come since, and under a wildcard", async () => {
    const run = await start("truncate items");
    await run.next("approval.required");
    await shop.run("insert into items values (1)");
    await run.decide("once");
    expect([(await resultOf(run)).status, await shop.run("table items")]).toEqual(["ok", []]);
    await rule("allow", "*");
    expect((await ran("truncate items")).status).toBe("ok");
  });
});

describe("rules", () => {
  test("a deny holds wherever the verb stands, and is audited", async () => {
    await rule("allow", "*");
    await rule("deny", "DELETE");
    for (const query of [
      "with d as (delete from orders) select 1",
      "explain analyze delete from orders",
      "truncate orders cascade",
      "do $$ begin execute 'DELETE from orders'; end $$",
    ])
      expect((await ran(query)).status).toBe("denied");
    expect((await ran(CLOSE_THREE, {}, { mode: "plan" })).status).toBe("denied");
    expect((await app.admin.get("/v1/audit?action=call.judged")).entries[0]).toMatchObject({
      tool: "sql",
      command: CLOSE_THREE,
    });
    expect([(await ran(CLOSE_THREE)).status, await closed()]).toEqual(["ok", 3]);
  });

  test("a connection's reviewers are lifted by a team rule alone", async () => {
    await change({ reviewers: 1 });
    await rule("allow", "update", { scope: "user" }, app.member);
    const run = await start(CLOSE_THREE);
    expect(await run.next("approval.required")).toMatchObject({ reviewers: 1, choices: ["once", "deny"] });
    expect((await app.member.call("POST", await run.approvalPath(), { decision: "once" })).status).toBe(403);
    await rule("allow", "update");
    expect([(await resultOf(run)).status, await closed()]).toEqual(["ok", 3]);
  });

  test("a card remembers the statement or its verb, which the tester and a backtest then see", async () => {
    const run = await start(CLOSE_THREE);
    expect((await run.next("approval.required")).remembers).toMatchObject({
      always_command: [{ tool: "sql", pattern: `${connection.name} ${CLOSE_THREE}`, exact: true }],
      always_prefix: [{ tool: "sql", pattern: `${connection.name} update`, exact: false }],
    });
    await run.decide("always_prefix");
    await run.end();
    const verdictOn = async (query) =>
      (await app.member.post("/v1/policy/check", { tool: "sql", arguments: { connection: connection.name, query } }))
        .verdict;
    const verdicts = ["update t set a = 1", "delete from t", "select 1", "selec"].map(verdictOn);
    expect(await Promise.all(verdicts)).toEqual(["allow", "ask", "allow", "ask"]);
    const rules = [{ action: "deny", tool: "sql", pattern: `${connection.name} update` }];
    expect((await app.member.post("/v1/policy/backtest", { rules })).changed).toMatchObject([
      { command: CLOSE_THREE, to: "deny" },
    ]);
  });

  test("are imported from a spreadsheet, and exported as they came", async () => {
    const { name } = connection;
    const sheet = `\uFEFFAction;Tool;Pattern;Reviewers\r\ndeny;SQL;${name} DROP;\r\nask;sql;${name} update;2\r\n`;
    expect((await app.admin.post("/v1/rules/import", { scope: "team", text: sheet })).added).toBe(2);
    const check = (query) =>
      app.member.post("/v1/policy/check", { tool: "sql", arguments: { connection: name, query } });
    expect([await check("drop table t"), await check(CLOSE_THREE)]).toMatchObject([
      { verdict: "deny" },
      { verdict: "ask", reviewers: 2 },
    ]);
    const exported = await (await app.admin.raw("GET", "/v1/rules/export?scope=team")).text();
    expect(exported).toContain(`"pattern":"${name} update","reviewers":2`);
    expect(await app.admin.post("/v1/rules/import", { scope: "team", text: exported })).toMatchObject({ added: 0 });
  });

  test("webhooks hear of a denial and a wait without the statement, and the audit log keeps the count", async () => {
    const heard = [];
    const { url } = await serve(async (request, response) => heard.push(await text(request)) && response.end());
    const hook = await app.admin.post("/v1/webhooks", {
      name: "Hook",
      url,
      events: ["rule.denied", "approval.waiting"],
    });
    onTestFinished(() => app.admin.delete(`/v1/webhooks/${hook.id}`));
    await Promise.all([rule("deny", "drop"), change({ reviewers: 1 })]);
    await ran("drop table orders");
    await expect.poll(() => heard).toHaveLength(1);
    const run = await start(CLOSE_THREE);
    await expect.poll(() => heard).toHaveLength(2);
    expect(heard.map((body) => JSON.parse(body).data)).toMatchObject([
      { tool: "sql", rule: { pattern: `${connection.name} drop` } },
      { tool: "sql", reviewers: 1 },
    ]);
    expect(heard.join()).not.toContain("orders");
    await app.admin.post(await run.approvalPath(), { decision: "once" });
    expect((await app.admin.get(`/v1/audit?action=approval.decided&run_id=${run.id}`)).entries).toMatchObject([
      { command: CLOSE_THREE, arguments: { connection: connection.name }, details: { effects: { rows: 3 } } },
    ]);
  });

  test("a trial's error, which may quote data, is kept from those who must ask to read", async () => {
    await rule("ask", "select");
    const run = await start("update orders set id = note::int");
    expect((await run.next("approval.required")).effects.summary).toContain("the trial failed");
  });

  test.each([
    [{ pattern: "drop" }, "a connection's name and a verb"],
    [{ pattern: "prod drop table" }, "one of these verbs"],
    [
      { pattern: "prod drop", examples: { match: ["prod DROP TABLE t", "prod delete"] } },
      "does not match “prod delete”",
    ],
  ])("%j is refused", async (fields, message) => {
    const { body } = await app.member.call("POST", "/v1/rules", { action: "deny", tool: "sql", ...fields });
    expect(body.error.message).toContain(message);
  });
});

describe("save_as", () => {
  async function workspace(mode = "auto") {
    const folder = scratchFolder();
    const { id } = await app.admin.post("/v1/workspaces", { name: `Data ${count}`, path: folder });
    return { folder, session: { workspace_id: id, mode } };
  }

  test("streams every row into the workspace", async () => {
    const { folder, session } = await workspace();
    const query = `select n, E'é,"\\n' as t, null as u, '' as e from generate_series(1, 50000) as n; -- all`;
    const { output } = await ran(query, { save_as: "out/rows.csv" }, session);
    const rows = Array.from({ length: 50_000 }, (_, n) => `${n + 1},"é,""\n",,""\n`);
    expect(readFileSync(join(folder, "out/rows.csv"), "utf8") === `n,t,u,e\n${rows.join("")}`).toBe(true);
    expect(output).toContain(`${rows[9]}[Saved 50,000 rows to out/rows.csv`);
  });

  test("leaves the old file alone if the query fails half way", async () => {
    const { folder, session } = await workspace();
    writeFileSync(join(folder, "rows.csv"), "old");
    const { output } = await ran(
      "select 1 / (n - 40000) from generate_series(1, 50000) as n",
      { save_as: "rows.csv" },
      session,
    );
    expect(output).toContain("division by zero");
    expect([readdirSync(folder), readFileSync(join(folder, "rows.csv"), "utf8")]).toEqual([["rows.csv"], "old"]);
  });

  test("in guarded mode lands a new file, and holds one that replaces someone's work", async () => {
    const { folder, session } = await workspace("guarded");
    writeFileSync(join(folder, "mine.csv"), "old\n");
    expect((await ran("select 1 as n", { save_as: "new.csv" }, session)).status).toBe("ok");
    const run = await start("select 2 as n", { save_as: "mine.csv" }, session);
    expect(await run.next("approval.required")).toMatchObject({
      staged: true,
      effects: { files: [{ path: "mine.csv" }] },
    });
    const saved = () => ["new.csv", "mine.csv"].map((name) => readFileSync(join(folder, name), "utf8"));
    expect(saved()).toEqual(["n\n1\n", "old\n"]);
    await run.decide("once");
    expect([(await resultOf(run)).status, saved()]).toEqual(["ok", ["n\n1\n", "n\n2\n"]]);
  });

  test("is judged as a write of that file, also through a link", async () => {
    const { folder, session } = await workspace("default");
    symlinkSync("ledger.csv", join(folder, "link.csv"));
    await app.admin.post("/v1/rules", { action: "deny", tool: "write", pattern: "ledger.csv", scope: "team" });
    const denied = await start("table orders", { save_as: "link.csv" }, session);
    expect((await resultOf(denied)).status).toBe("denied");
    const call = { tool: "sql", arguments: { connection: connection.name, query: "table t", save_as: "link.csv" } };
    expect((await app.member.post("/v1/policy/check", { ...call, session_id: denied.sessionId })).verdict).toBe("deny");
    expect((await ran("table orders", { save_as: "../a.csv" }, session)).output).toContain("outside the workspace");
    expect((await ran("delete from orders returning *", { save_as: "a.csv" }, session)).output).toContain(
      "only with a SELECT",
    );
    const run = await start("table orders", { save_as: "a.csv" }, session);
    expect((await run.next("approval.required")).effects.summary).toBe("Saves the rows as a.csv");
    await run.decide("once");
    expect([(await resultOf(run)).status, existsSync(join(folder, "a.csv"))]).toEqual(["ok", true]);
  });
});

describe("when things go wrong", () => {
  const SLOW_WRITE = "update orders set status = 'closed' where pg_sleep(600) is not null";

  test.each(["select pg_sleep(600)", SLOW_WRITE])("Stop ends %s on the server", async (query) => {
    await rule("allow", "update");
    const run = await start(query);
    await expect
      .poll(() =>
        shop.run("select from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()"),
      )
      .toHaveLength(1);
    await run.stop();
    expect((await resultOf(run)).status).toBe("cancelled");
    await expect.poll(backends).toBe(0);
    expect(await closed()).toBe(0);
  });

  test("Stop ends a trial", async () => {
    const run = await start(SLOW_WRITE);
    await expect.poll(() => backends("active")).toBe(1);
    await run.stop();
    expect((await run.end()).type).toBe("run.stopped");
    await expect.poll(backends).toBe(0);
  });

  test("a slow statement meets its time limit", async () => {
    expect((await ran("select pg_sleep(600)", { timeout: 0.5 })).output).toBe("Timed out after 0.5 s.");
    await expect.poll(backends).toBe(0);
  });

  test.each([
    ["Stop", (run) => run.stop(), "cancelled"],
    ["a lost worker", () => app.stopWorker().then(app.startWorker), "interrupted"],
  ])("a commit that %s cuts off is unknown, and is not sent again", async (_, cut, status) => {
    const { url, fault } = await faultyRelay(shop.url);
    await change({ url });
    Object.assign(fault, { at: "commit", does: "hang" });
    const run = await start(CLOSE_THREE);
    await run.decide("once");
    await expect.poll(closed).toBe(3);
    await cut(run);
    expect(await resultOf(run)).toMatchObject({ status, output: expect.stringContaining("The outcome is unknown") });
    expect(fault.seen).toBe(1);
  });

  test.each([
    ["holdpoint agent", "reset", "Nothing was committed", 0],
    ["holdpoint agent", "hang", "Timed out after 1 s.\nNothing was committed", 0],
    ["idle_in_transaction", "reset", "Nothing was committed", 0],
    ["update orders", "reset", "ECONNRESET.\nNothing was committed", 0],
    ["update orders", "hang", "Timed out after 1 s.\nNothing was committed", 0],
    ["commit", "reset", "The outcome is unknown", 3],
    ["commit", "hang", "The outcome is unknown", 3],
  ])("a connection that is lost at %j (%s) is reported, and nothing is sent again", async (at, does, said, changed) => {
    const { url, fault } = await faultyRelay(shop.url);
    await change({ url });
    const run = await start(CLOSE_THREE, { timeout: does === "hang" ? 1 : 30 });
    await run.next("approval.required");
    Object.assign(fault, { at, does });
    await run.decide("once");
    const result = await resultOf(run);
    expect(result).toMatchObject({ status: "error", output: expect.stringContaining(said) });
    expect(Boolean(result.details?.outcome_unknown)).toBe(at === "commit");
    expect([fault.seen, await closed()]).toEqual([1, changed]);
  });
});
