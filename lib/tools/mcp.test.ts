import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { afterEach, describe, expect, test } from "vitest";
import { db } from "@/db/client";
import { mcpServers } from "@/db/schema/mcp";
import { homePath } from "@/lib/base/config";
import { closeMcpConnections } from "@/lib/mcp/connections";
import { REFERENCE, serveReference, UNRELIABLE } from "@/lib/mcp/testing/servers";
import { callTool, useApp } from "@/lib/services/testing/app";

const app = useApp();
const SERVERS = "/v1/mcp/servers";
const TOKEN = "a-long-private-value";

afterEach(async () => {
  await db().delete(mcpServers);
  await closeMcpConnections();
});

const add = (name, connection, fields = {}) => app.admin.post(SERVERS, { name, connection, ...fields });

async function addUnreliable(fields = {}) {
  const path = homePath(randomUUID());
  writeFileSync(path, "");
  const server = await add("shaky", UNRELIABLE, { secrets: { CALLS: path }, ...fields });
  return { ...server, calls: () => readFileSync(path, "utf8").split("\n").filter(Boolean) };
}

async function start(name, args = {}, session = {}) {
  app.model.script(callTool(name, args), "Done.");
  const run = await app.member.ask("Use the tool", { session });
  await run.decide("once");
  return run;
}

/** Approves one call, and checks that the run outlives it. */
async function use(name, args = {}, session = {}) {
  const run = await start(name, args, session);
  expect((await run.end()).type).toBe("run.completed");
  return { ...run.all("tool.completed")[0], sessionId: run.sessionId };
}

describe("the reference server over stdio", () => {
  test("has its tools offered in order, asked about in auto mode, audited, and denied by a rule", async () => {
    const server = await add("ref", REFERENCE);
    const names = server.tools.map((tool) => tool.name);
    expect(names).toEqual(names.toSorted());

    const result = await use("mcp__ref__get-sum", { a: 2, b: 3 }, { mode: "auto" });
    expect(result).toMatchObject({ status: "ok", output: "The sum of 2 and 3 is 5." });
    expect(app.model.requests[0].tools.filter((name) => name.startsWith("mcp__"))).toEqual(names);
    expect((await app.admin.get("/v1/audit")).entries).toContainEqual(
      expect.objectContaining({ tool: "mcp__ref__get-sum", arguments: { a: 2, b: 3 } }),
    );

    const rule = await app.admin.post("/v1/rules", {
      action: "deny",
      tool: "mcp__ref__*",
      pattern: "*",
      scope: "team",
    });
    app.model.script(callTool("mcp__ref__echo", { message: "hello" }), "Done.");
    expect((await (await app.member.ask("Again")).next("tool.completed")).status).toBe("denied");
    await app.admin.delete(`/v1/rules/${rule.id}`);
  });

  test("gets only its own variables, whose values are encrypted and masked", async () => {
    await add("ref", REFERENCE, { secrets: { TRACKER_LOGIN: TOKEN } });
    const variables = JSON.parse((await use("mcp__ref__get-env")).output);
    const inherited = ["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
    expect(Object.entries(variables).filter(([name]) => !inherited.includes(name))).toEqual([
      ["TRACKER_LOGIN", "[masked]"],
    ]);

    const visible = [
      await db().select().from(mcpServers),
      await app.admin.get(SERVERS),
      await app.admin.get("/v1/audit"),
    ];
    expect(JSON.stringify(visible)).not.toContain(TOKEN);
  });

  test("fails a call with wrong arguments in the server's words", async () => {
    await add("ref", REFERENCE);
    const result = await use("mcp__ref__get-sum", { a: "two" });
    expect(result).toMatchObject({ status: "error", output: expect.stringContaining("expected number") });
  });
});

describe("the reference server over HTTP", () => {
  async function addRemote() {
    const remote = await serveReference(`Bearer ${TOKEN}`);
    return { ...remote, ...(await add("web", remote.connection, { secrets: { Authorization: `Bearer ${TOKEN}` } })) };
  }

  test("is reached with its headers, and again after it has restarted", async () => {
    const remote = await addRemote();
    const first = await use("mcp__web__echo", { message: "one" });
    remote.forgetSessions();
    const second = await use("mcp__web__echo", { message: "two" }, first.sessionId);
    expect([first.output, second.output]).toEqual(["Echo: one", "Echo: two"]);
    expect(remote.calls).toEqual(["echo", "echo"]);
  });

  test("fails the call, without waiting out the time limit, when it dies in the middle", async () => {
    const remote = await addRemote();
    const result = use("mcp__web__trigger-long-running-operation", { duration: 100, steps: 1 });
    await expect.poll(() => remote.calls).toHaveLength(1);
    remote.die();
    expect(await result).toMatchObject({ status: "error", output: expect.stringContaining("may have taken effect") });
  });

  test("shows a refused login as its state, and keeps its headers from another address", async () => {
    const { id } = await addRemote();
    const elsewhere = await serveReference("");
    const moved = await app.admin.call("PATCH", `${SERVERS}/${id}`, { connection: elsewhere.connection });
    expect(moved.status).toBe(422);
    const { problem } = await app.admin.patch(`${SERVERS}/${id}`, { secrets: {} });
    expect(problem).toBe("It answered HTTP 401. Check its headers.");
  });
});

describe("a server that misbehaves", () => {
  test("by dying fails that call, which is not sent again, and is started afresh for the next", async () => {
    const server = await addUnreliable();
    const died = await use("mcp__shaky__die");
    expect(died).toMatchObject({ status: "error", output: expect.stringContaining("out of disk") });
    expect((await use("mcp__shaky__pid", {}, died.sessionId)).status).toBe("ok");
    expect(server.calls()).toEqual(["die", "pid"]);
  });

  test("by hanging fails that call at the time limit", async () => {
    const server = await addUnreliable({ timeout_seconds: 1 });
    const result = await use("mcp__shaky__hang");
    expect(result).toMatchObject({ status: "error", output: expect.stringContaining("did not answer in 1 s") });
    await expect.poll(server.calls).toEqual(["hang", "cancelled"]);
  });

  test("by hanging does not hold up Stop, and is told to cancel", async () => {
    const server = await addUnreliable();
    const run = await start("mcp__shaky__hang");
    await expect.poll(server.calls).toEqual(["hang"]);
    await run.stop();
    expect((await run.end()).type).toBe("run.stopped");
    expect(run.all("tool.completed")[0].status).toBe("cancelled");
    await expect.poll(server.calls).toEqual(["hang", "cancelled"]);
  });

  test("by flooding has its output shortened", async () => {
    const { tools } = await addUnreliable();
    const { output, details } = await use(tools.find(({ name }) => name.includes("logs_read")).name);
    expect(output).toContain("ERROR it broke");
    expect(output).toContain(`retrieve_output id=${details.output_id}`);
  });

  test("by not starting is saved with the reason, and offers nothing", async () => {
    const server = await add("gone", { transport: "stdio", command: "no-such-program" });
    expect(server).toMatchObject({ problem: "The command was not found. Give its full path.", tools: [] });
  });
});

test("a session keeps its own process, which no other session shares and which ends with the worker", async () => {
  await addUnreliable();
  const first = await use("mcp__shaky__pid");
  expect((await use("mcp__shaky__pid", {}, first.sessionId)).output).toBe(first.output);
  expect((await use("mcp__shaky__pid")).output).not.toBe(first.output);
  await app.stopWorker();
  expect(() => process.kill(Number(first.output), 0)).toThrow("ESRCH");
});

test("a call that waited while its server was turned off is not sent", async () => {
  const server = await addUnreliable();
  app.model.script(callTool("mcp__shaky__pid", {}), "Done.");
  const run = await app.member.ask("Use the tool");
  await run.next("approval.required");
  await app.admin.patch(`${SERVERS}/${server.id}`, { enabled: false });
  await run.decide("once");
  expect((await run.next("tool.completed")).status).toBe("error");
  expect(server.calls()).toEqual([]);
});

test("only admins manage servers, under names that are free and safe", async () => {
  const connection = { transport: "stdio", command: "no-such-program" };
  const { id } = await add("one", connection);
  const answers = await Promise.all([
    app.member.call("GET", SERVERS),
    app.member.call("POST", SERVERS, { name: "two", connection }),
    app.member.call("PATCH", `${SERVERS}/${id}`, { enabled: false }),
    app.member.call("POST", `${SERVERS}/${id}/check`),
    app.member.call("DELETE", `${SERVERS}/${id}`),
    app.admin.call("POST", SERVERS, { name: "one", connection }),
    app.admin.call("POST", SERVERS, { name: "a__b", connection }),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403, 409, 422]);
  await app.admin.delete(`${SERVERS}/${id}`);
  expect((await app.admin.get(SERVERS)).servers).toEqual([]);
});
