import { expect, test } from "vitest";
import { useScriptedModel } from "./ask";

const { server, ask } = useScriptedModel();

const user = { role: "user", content: "Hello" };
const calling = (id: string, written = "{}") => ({
  role: "assistant",
  tool_calls: [{ id, type: "function", function: { name: "read", arguments: written } }],
});
const result = (id: string) => ({ role: "tool", tool_call_id: id, content: "done" });

test.each<[string, string, object]>([
  ["no result follows", "chat/completions", { messages: [user, calling("a"), user] }],
  ["answers no open call", "chat/completions", { messages: [user, calling("a"), result("a"), result("a")] }],
  ["repeated", "chat/completions", { messages: [user, calling("a"), result("a"), calling("a"), result("a")] }],
  ["not a JSON object", "chat/completions", { messages: [user, calling("a", "{"), result("a")] }],
  ["is empty", "chat/completions", { messages: [user, { role: "assistant", content: "" }, user] }],
  ["surrogate", "chat/completions", { messages: [{ role: "user", content: "\ud83d" }] }],
  [
    "no result follows",
    "responses",
    { input: [user, { type: "function_call", call_id: "a", name: "a", arguments: "{}" }, user] },
  ],
  ["not persisted", "responses", { input: [user, { type: "reasoning", id: "rs" }, user] }],
  ["following item", "responses", { input: [user, { type: "reasoning", encrypted_content: "x" }, user] }],
])("refuses: %s (%s)", async (objection, path, body) => {
  const response = await fetch(`${server.url}/${path}`, { method: "POST", body: JSON.stringify(body) });
  expect(response.status).toBe(400);
  expect(await response.text()).toContain(objection);
});

test("a request without tools leaves the script alone", async () => {
  server.script("First");
  expect((await ask({ tools: [] })).text).toBe("Scripted title");
  expect((await ask()).text).toBe("First");
});
