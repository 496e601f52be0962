import { describe, expect, test } from "vitest";
import { APIS, answered, chunk, DONE, HELLO, stream, useScriptedModel } from "@/lib/model/testing/ask";

const { server, ask } = useScriptedModel();

type Fragment = [index: number | undefined, id: string | undefined, name: string | undefined, written: unknown];
const _ = undefined;
const calls = (...fragments: Fragment[]) => ({
  tool_calls: fragments.map(([index, id, name, written]) => ({ index, id, function: { name, arguments: written } })),
});

const A = '{"n":1}';
const B = '{"n":2}';
const both = [
  { name: "read", arguments: { n: 1 } },
  { name: "read", arguments: { n: 2 } },
];

const TWO_CALLS: Record<string, Fragment[][]> = {
  "interleaved by index": [
    [[0, "a", "read", ""]],
    [[1, "b", "read", '{"n"']],
    [[0, _, _, '{"n"']],
    [[1, _, _, ":2}"]],
    [[0, _, _, ":1}"]],
  ],
  "no index, one a chunk": [[[_, "a", "read", A]], [[_, "b", "read", B]]],
  "no index, both in one chunk": [
    [
      [_, "a", "read", A],
      [_, "b", "read", B],
    ],
  ],
  "no index and empty ids": [[[_, "", "read", A]], [[_, "", "read", B]]],
  "no index, in fragments": [[[_, "a", "read", '{"n"']], [[_, _, _, ":1}"]], [[_, "b", "read", ""]], [[_, _, _, B]]],
  "every index is 0": [[[0, "a", "read", ""]], [[0, _, _, A]], [[0, "b", "read", ""]], [[0, "", "", B]]],
  "the first index is 1": [[[1, "a", "read", ""]], [[1, _, _, A]], [[2, "b", "read", ""]], [[2, _, _, B]]],
  "fragments under an index that opened nothing": [[[1, "a", "read", ""]], [[0, _, _, A]], [[2, "b", "read", B]]],
  "one id for both": [[[0, "a", "read", A]], [[1, "a", "read", B]]],
  "one id and one index for both": [[[0, "a", "read", A]], [[0, "a", "read", ""]], [[0, _, _, B]]],
  "id and name on every fragment": [[[0, "a", "read", '{"n"']], [[0, "a", "read", ":1}"]], [[1, "b", "read", B]]],
  "each sent again at its end": [
    [[0, "a", "read", A]],
    [[0, "a", "read", A]],
    [[1, "b", "read", B]],
    [[1, "b", "read", ""]],
  ],
  "arguments as objects": [[[0, "a", "read", { n: 1 }]], [[1, "b", "read", { n: 2 }]]],
  "a stray {} first": [[[0, "a", "read", "{}"]], [[0, _, _, A]], [[1, "b", "read", `{}${B}`]]],
  "arguments encoded twice": [[[0, "a", "read", JSON.stringify(A)]], [[1, "b", "read", B]]],
};

test.each(Object.entries(TWO_CALLS))("reads two calls: %s", async (_shape, chunks) => {
  server.script(stream(...chunks.map((fragments) => calls(...fragments))));
  const reply = await ask();
  expect(reply.calls).toMatchObject(both);
  expect(reply.calls.filter(({ problem }) => problem)).toEqual([]);
});

test.each(["", "{}", "null", null])("reads the arguments %j as none", async (written) => {
  server.script(stream(calls([0, "a", "read", written])));
  const [call] = (await ask()).calls;
  expect([call?.arguments, call?.problem]).toEqual([{}, undefined]);
});

test("calls count whatever the finish reason says, and however often it comes", async () => {
  const chunks = [{ content: "Two" }, calls([0, "a", "read", A]), calls([1, "b", "read", B])];
  server.script({ chunks: [...chunks.map((delta) => chunk(delta, "stop")), DONE] });
  expect(await ask()).toMatchObject({ text: "Two", calls: both });
});

describe.each(APIS)("%s", (api) => {
  test.each(["", "call_0", "functions.read:0", "x".repeat(90)])(
    "the id %j, on every turn, is made unique",
    async (id) => {
      server.respond(() => ({ calls: [{ id, name: "read", arguments: {} }] }));
      const first = await ask({ api });
      const second = await ask({ api, history: [HELLO, ...answered(first)] });
      await ask({ api, history: [HELLO, ...answered(first), ...answered(second)] });

      const sent = server.requests[2]?.messages.flatMap((message) => message.calls.map((call) => call.id));
      expect(new Set(sent).size).toBe(2);
      expect(first.calls[0]?.id).not.toBe(second.calls[0]?.id);
    },
  );

  test.each(['{"command": "rm -rf', "[1]", "ls -l", `${A}${B}`])(
    "%s is flagged, and kept out of the history",
    async (written) => {
      server.script({ calls: [{ name: "shell", arguments: written }] }, "Sorry");
      const reply = await ask({ api });
      expect(reply.calls[0]?.problem).toContain("not a valid JSON object");

      await ask({ api, history: [HELLO, ...answered(reply)] });
      expect(server.requests[1]?.messages[1]?.calls[0]?.arguments).toEqual({});
    },
  );

  test.each(['{"command": "rm', ""])("only the call that the token limit cut at %j is flagged", async (written) => {
    const cut = { name: "shell", arguments: written };
    server.script({ truncated: true, calls: [{ name: "read", arguments: A }, cut] });
    const reply = await ask({ api });
    expect(reply.truncated).toBe(true);
    expect(reply.calls.map(({ problem }) => problem)).toEqual([undefined, expect.stringContaining("cut off")]);
  });
});
