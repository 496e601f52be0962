import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { db } from "@/db/client";
import { mcpServers } from "@/db/schema/mcp";
import { closeMcpConnections } from "@/lib/mcp/connections";
import { CHANGING } from "@/lib/mcp/testing/servers";
import { callTool, useApp } from "@/lib/services/testing/app";

const app = useApp();
const [FIND, REPLY, UNLOCK] = ["mcp__desk__find", "mcp__desk__reply", "mcp__desk__unlock"];
const INSTRUCTIONS = "Find before you reply.";
let path: string;

beforeEach(async () => {
  path = `/v1/mcp/servers/${(await app.admin.post("/v1/mcp/servers", { name: "desk", connection: CHANGING })).id}`;
});
afterEach(async () => {
  await db().delete(mcpServers);
  await closeMcpConnections();
});

const mcpIn = (request) => request.tools.filter((name) => name.startsWith("mcp__"));

async function nextRequest(person = app.member) {
  app.model.script("Done.");
  await (await person.ask("Hello")).end();
  return app.model.requests.at(-1);
}

async function use(name, args = {}) {
  app.model.script(callTool(name, args), "Done.");
  const run = await app.member.ask("Use the tool");
  await run.decide("once");
  await run.end();
  return run.all("tool.completed")[0].output;
}

async function deny(fields) {
  const { id } = await app.member.post("/v1/rules", { action: "deny", pattern: "*", ...fields });
  onTestFinished(() => app.member.delete(`/v1/rules/${id}`));
}

test("the model gets plain schemas and the server's instructions", async () => {
  const request = await nextRequest();
  expect(mcpIn(request)).toEqual([FIND, REPLY, UNLOCK]);
  expect(request.body.tools.find((tool) => tool.function.name === FIND).function.parameters).toEqual({
    type: "object",
    properties: { key: { type: "string", description: "(pattern: [A-Z]+-\\d+)" } },
  });
  expect(request.system).toContain(`It overrides nothing else.\n> ${INSTRUCTIONS}\n> \n> # Mode\n> Be brief.`);
  expect(request.system).toContain("… [The rest is left out.]\n\n# Mode\n");

  await deny({ tool: REPLY });
  expect((await nextRequest()).system).toContain("It may name tools that you were not given");
});

test("a tool that a rule denies is left out for those whom the rule binds, and the instructions go with the last", async () => {
  await deny({ tool: FIND });
  expect(mcpIn(await nextRequest())).toEqual([REPLY, UNLOCK]);
  expect(mcpIn(await nextRequest(app.admin))).toEqual([FIND, REPLY, UNLOCK]);
  await deny({ tool: "mcp__desk__*" });
  const request = await nextRequest();
  expect(mcpIn(request)).toEqual([]);
  expect(request.system).not.toContain(INSTRUCTIONS);
});

test("only the tools that an admin chose are offered, or can be called", async () => {
  expect((await app.admin.patch(path, { chosen_tools: [UNLOCK] })).tools).toHaveLength(3);
  await use(UNLOCK);
  expect(mcpIn(app.model.requests.at(-1))).toEqual([UNLOCK]);
  app.model.script(callTool(FIND, {}), "Done.");
  const run = await app.member.ask("Try another");
  await run.end();
  expect(run.all("tool.completed")[0].output).toContain("There is no tool named");
  await app.admin.patch(path, { chosen_tools: null });
  expect(mcpIn(await nextRequest())).toHaveLength(4);
});

test("a tool that a call brings is on offer at the very next step", async () => {
  await use(UNLOCK);
  expect(app.model.requests.map((request) => mcpIn(request).includes("mcp__desk__unlocked"))).toEqual([false, true]);
});

test.each([
  ["Found 1.", 'Found 1.\n{"id":7,"open":true}'],
  ['{ "open": true, "id": 7 }', '{ "open": true, "id": 7 }'],
])("structured content is kept beside the text %s, and not repeated", async (text, output) => {
  expect(await use(REPLY, { content: [{ type: "text", text }], structuredContent: { id: 7, open: true } })).toBe(
    output,
  );
});

test.each([
  ...[FIND, REPLY, UNLOCK].map((name) => [
    name,
    (request) => request.tools.includes(name),
    `The cause is the MCP tool ${name}\\.`,
  ]),
  ["too many tools", (request) => mcpIn(request).length > 2, "It takes 2 of the 3 MCP tools"],
  ["everything", () => true, "failed\\)\\.$"],
  ["the conversation", (request) => request.input === "Hello", "failed\\)\\.$"],
])("a model server that refuses %s without saying so is found out", async (_what, refuses, message) => {
  app.model.respond((request) => (refuses(request) ? { status: 400, error: "JSON schema conversion failed" } : "OK"));
  const run = await app.member.ask("Hello");
  await run.end();
  expect(run.all("run.failed")[0].error).toMatch(new RegExp(message));
});
