import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { APIS, answered, HELLO, useScriptedModel } from "./testing/ask";

const { server, ask } = useScriptedModel();

// What llama.cpp b9222 and Ollama 0.24.0 streamed for the model of `npm run test:models`.
const captured = (name) => readFileSync(new URL(`testing/captured/${name}.sse`, import.meta.url), "utf8");
const CALL = { name: "shell", arguments: { command: "echo real-$((6*7)) | tee -a ran.txt" } };

describe.each([
  ["llama-cpp", 117],
  ["ollama", 57],
])("%s", (name, input_tokens) => {
  test.each(APIS)("%s: one call stays one, and goes back", async (api) => {
    server.script({ chunks: [captured(`${name}-${api}`)] }, "Done");
    const reply = await ask({ api });
    expect(reply).toMatchObject({ text: "", reasoning: "I should run it.\n", calls: [CALL], retries: [] });
    expect(reply.calls[0].problem).toBeUndefined();
    expect(reply.usage).toMatchObject({ input_tokens, output_tokens: 7 });

    await ask({ api, history: [HELLO, ...answered(reply)] });
    expect(server.requests.map(({ messages }) => messages[1]?.calls)).toMatchObject([undefined, [CALL]]);
  });
});

test.each(["response.output_item.done", "response.completed"])(
  "llama.cpp's call is also one without the output in %s",
  async (type) => {
    const events = captured("llama-cpp-responses").split("\n\n");
    const kept = events.filter((event) => !event.includes(`"${type}"`)).join("\n\n");
    server.script({ chunks: [`${kept}\n\n`, { type: "response.completed", response: {} }] });
    expect((await ask({ api: "responses" })).calls).toMatchObject([CALL]);
  },
);

describe.each(APIS)("%s", (api) => {
  const call = (id, written) => ({ id, name: "read", arguments: written });

  test.each([
    ["whole", [call("a", '{"n":1,"m":2}'), call("b", "{}"), call("a", '{ "m": 2, "n": 1 }')]],
    ["bare", [call("a", ""), call("b", "{}"), call("a", '{"n":1,"m":2}')]],
  ])("a call that comes again under its id, %s, is one call", async (_how, calls) => {
    server.script({ calls });
    const made = (await ask({ api })).calls.map((each) => each.arguments);
    expect(made).toHaveLength(2);
    expect(made).toContainEqual({ n: 1, m: 2 });
  });

  test("other arguments under a used id run only on Chat Completions, where servers give every call one id", async () => {
    server.script({ calls: [call("a", '{"n'), call("a", '{"n":1}'), call("a", '{"n":2}')] }, "Done");
    const reply = await ask({ api });
    expect(reply.calls.map(({ problem }) => problem)).toEqual([
      expect.stringContaining("not a valid JSON"),
      undefined,
      api === "chat" ? undefined : expect.stringContaining("had the same id"),
    ]);
    await ask({ api, history: [HELLO, ...answered(reply)] });
    expect(new Set(server.requests[1].messages[1].calls.map(({ id }) => id)).size).toBe(3);
  });

  test("the same work under two ids is two calls", async () => {
    server.script({ calls: [call("a", "{}"), call("b", "{}")] });
    expect((await ask({ api })).calls).toHaveLength(2);
  });
});
