import { describe, expect, test } from "vitest";
import { answered, chunk, DONE, HELLO, stream, useScriptedModel } from "@/lib/model/testing/ask";

const { server, ask } = useScriptedModel();
const CALL = { index: 0, id: "call_1", function: { name: "read", arguments: "{}" } };
const sentAssistant = (request: number) => (server.requests[request]?.body.messages as object[] | undefined)?.[2];

describe("chunks", () => {
  test("skips empty choices, missing deltas and comments, and takes usage where it comes", async () => {
    server.script({
      chunks: [
        { choices: [], prompt_filter_results: [] },
        ": OPENROUTER PROCESSING\n\n",
        "event: ping\ndata: ping\n\n",
        chunk({ content: "Hi", tool_calls: null }),
        chunk(undefined),
        chunk({ content: null }, "stop"),
        { choices: [], usage: { prompt_tokens: 7, completion_tokens: 2 } },
        DONE,
      ],
    });
    expect(await ask()).toMatchObject({ text: "Hi", usage: { input_tokens: 7, output_tokens: 2, total_tokens: 9 } });
  });

  test("takes CRLF, a frame in pieces, and a last frame with no blank line or [DONE]", async () => {
    const frame = `data:${JSON.stringify(chunk({ content: "Hi" }))}\r\n\r\n`;
    server.script({ chunks: [frame.slice(0, 20), frame.slice(20), `data: ${JSON.stringify(chunk({}, "stop"))}`] });
    expect(await ask()).toMatchObject({ text: "Hi", usage: null, retries: [] });
  });

  test("takes a server that ignores `stream` and answers at once", async () => {
    const message = { content: "Whole", tool_calls: [CALL] };
    server.script({ status: 200, body: JSON.stringify({ choices: [{ message, finish_reason: "tool_calls" }] }) });
    expect(await ask()).toMatchObject({ text: "Whole", calls: [{ name: "read" }] });
  });

  test("never splits a surrogate pair between deltas", async () => {
    server.script({ text: ["a\ud83d", "\ude00b", "\ud83d"] });
    const { deltas, text } = await ask();
    expect(deltas.map(([, piece]) => piece)).toEqual(["a", "😀b", "\uFFFD"]);
    expect(text).toBe("a😀b\uFFFD");
  });

  test("shows a refusal as text", async () => {
    server.script(stream({ refusal: "I cannot." }));
    expect((await ask()).text).toBe("I cannot.");
  });
});

describe("reasoning", () => {
  test.each([
    ["reasoning_content", { reasoning_content: "Hmm" }],
    ["reasoning", { reasoning: "Hmm" }],
    ["both fields at once", { reasoning: "Hmm", reasoning_content: "Hmm" }],
    ["reasoning_details", { reasoning_details: [{ type: "reasoning.text", text: "Hmm" }] }],
    ["parts of the content", { content: [{ type: "thinking", thinking: [{ type: "text", text: "Hmm" }] }] }],
    ["inline tags", { content: "\n<think>Hmm</think>\n\n" }],
  ])("is read from %s", async (_field, delta) => {
    server.script(stream(delta, { content: "Yes" }));
    expect((await ask()).deltas).toEqual([
      ["reasoning", "Hmm"],
      ["text", "Yes"],
    ]);
  });

  test("inline tags are found wherever the chunks are cut", async () => {
    const whole = "<think>a < b</think> Yes <think>";
    for (let size = 1; size <= 12; size++) {
      server.script({ text: whole.match(new RegExp(`.{1,${size}}`, "g")) ?? [] });
      expect(await ask()).toMatchObject({ reasoning: "a < b", text: "Yes <think>" });
    }
  });

  test.each(["Use <think> tags.", "<thin", "  <b>indented</b>"])("%j stays text", async (text) => {
    server.script({ text: [...text] });
    expect(await ask()).toMatchObject({ text, reasoning: "" });
  });

  test("a thought that never closes is not shown as the answer", async () => {
    server.script({ text: "<think>Hmm </th", truncated: true });
    expect(await ask()).toMatchObject({ text: "", reasoning: "Hmm </th" });
  });
});

describe("provider state", () => {
  const signed = { ...CALL, extra_content: { google: { thought_signature: "c2ln" } } };
  const sealed = { type: "reasoning.encrypted", id: "call_1", data: "ZW5j", index: 1 };
  const everything = stream(
    { reasoning_content: "Let me ", reasoning_details: [{ type: "reasoning.text", text: "Let me ", index: 0 }] },
    { reasoning_content: "look.", reasoning_details: [{ type: "reasoning.text", text: "look.", index: 0 }] },
    { reasoning_details: [{ type: "reasoning.text", signature: "sig", index: 0 }, sealed] },
    { tool_calls: [signed] },
  );

  test("DeepSeek's, OpenRouter's and Gemini's all go back", async () => {
    server.script(everything, "Done");
    await ask({ history: [HELLO, ...answered(await ask())] });
    expect(sentAssistant(1)).toEqual({
      role: "assistant",
      content: null,
      reasoning_content: "Let me look.",
      reasoning_details: [{ type: "reasoning.text", text: "Let me look.", signature: "sig", index: 0 }, sealed],
      tool_calls: [{ id: "call_1", type: "function", function: CALL.function, extra_content: signed.extra_content }],
    });
  });

  test("reasoning_content stays behind on a turn without calls", async () => {
    server.script({ reasoning: "Hmm", text: "Yes" }, "Done");
    await ask({ history: [HELLO, ...answered(await ask()), HELLO] });
    expect(sentAssistant(1)).toEqual({ role: "assistant", content: "Yes" });
  });

  test.each([{ name: "another" }, { api: "responses" as const }])("none goes to %j", async (other) => {
    server.script(everything, "Done");
    await ask({ ...other, history: [HELLO, ...answered(await ask())] });
    expect(JSON.stringify(server.requests[1]?.body)).not.toMatch(/look\.|c2ln|ZW5j|call_1/);
    expect(server.requests[1]?.results).toEqual(["done"]);
  });
});
