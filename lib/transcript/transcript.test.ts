import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { lastTurn, waitsForPerson } from "./items";
import { toMarkdown } from "./markdown";
import { applyEvents, EMPTY_TRANSCRIPT, tailOf } from "./transcript";

const usage = (total_tokens) => ({ input_tokens: total_tokens, output_tokens: 0, total_tokens });
const log = (...events) =>
  events.map(([type, data], index) => ({ id: index + 1, type, data: { run_id: "r1", ...data } }));
const reduce = (...events) => applyEvents(EMPTY_TRANSCRIPT, log(...events));

const start = (run_id, input = "Go") => ["run.started", { run_id, input, attachments: [], purpose: "turn" }];
const end = (run_id, tokens = 0) => ["run.completed", { run_id, usage: usage(tokens) }];
const say = (message_id, text, run_id = "r1") => [
  "message.completed",
  { run_id, message_id, text, interrupted: false },
];
const ask = (approval_id, call_id) => [
  "approval.required",
  { approval_id, call_id, tool: "shell", arguments: { command: "make" } },
];
const decide = (approval_id, decision, more = {}) => [
  "approval.decided",
  { approval_id, decision, decided_by: "u1", decided_by_name: "Member", comment: null, ...more },
];
const finish = (call_id, status, output = "") => [
  "tool.completed",
  { call_id, name: "shell", status, output, duration_ms: 5, details: {} },
];

const RUN = [
  start("r1"),
  ["reasoning.delta", { message_id: "m1", text: "Hm" }],
  ["message.delta", { message_id: "m1", text: "I will " }],
  ["input.queued", { input_id: "i1", text: "Quietly" }],
  ["message.delta", { message_id: "m1", text: "build." }],
  ["reasoning.completed", { message_id: "m1", text: "Hm" }],
  say("m1", "I will build."),
  ask("a1", "c1"),
  decide("a1", "once"),
  ["tool.started", { call_id: "c1", name: "shell", arguments: { command: "make" }, allowed_by: null }],
  ["tool.progress", { call_id: "c1", chunk: "bui" }],
  finish("c1", "ok", "built"),
  ["artifact.created", { id: "f1", filename: "out.bin", byte_size: 3 }],
  ["input.injected", { input_id: "i1", text: "Quietly" }],
  end("r1", 30),
];

describe("applyEvents", () => {
  it("gives each message, call and file one item, in order", () => {
    expect(reduce(...RUN)).toMatchObject({
      run: null,
      tokens: 30,
      unread: [],
      items: [
        { kind: "user", text: "Go", steering: false },
        { kind: "assistant", text: "I will build.", reasoning: "Hm", status: "complete" },
        { kind: "call", status: "ok", output: "built", approvals: [{ outcome: { decision: "once" } }] },
        { kind: "artifact", artifact: { filename: "out.bin" } },
        { kind: "user", text: "Quietly", steering: true },
      ],
    });
  });

  it("gives the same transcript wherever the stream is cut, and however much of it is repeated", () => {
    const events = log(...RUN);
    fc.assert(
      fc.property(fc.nat(events.length), fc.nat(events.length), (cut, repeated) => {
        const before = JSON.parse(JSON.stringify(applyEvents(EMPTY_TRANSCRIPT, events.slice(0, cut))));
        expect(applyEvents(before, events.slice(Math.max(0, cut - repeated)))).toEqual(reduce(...RUN));
      }),
      { seed: 7 },
    );
  });

  it("shows the same when a replay leaves the deltas out", () => {
    const shown = ({ items }) => items.map(({ eventId: _, ...item }) => item);
    const replayed = log(...RUN).filter(({ type }) => !/delta|progress/.test(type));
    expect(shown(applyEvents(EMPTY_TRANSCRIPT, replayed))).toEqual(shown(reduce(...RUN)));
  });

  it("leaves its input and untouched items as they were, and ignores unknown events", () => {
    const events = log(...RUN.slice(0, 5), ["from.the.future", {}]);
    const before = applyEvents(EMPTY_TRANSCRIPT, events.slice(0, 3));
    const copy = structuredClone(before);
    const after = applyEvents(before, events);
    expect(before).toEqual(copy);
    expect(after.items[0]).toBe(before.items[0]);
    expect(after).toMatchObject({
      lastEventId: 6,
      items: [{}, { text: "I will build." }],
      unread: [{ text: "Quietly" }],
    });
  });

  it("settles each approval and question by its own id", () => {
    const { items } = reduce(
      ask("a1", "c1"),
      ask("a2", "c2"),
      ask("a3", "c3"),
      ["clarify.required", { clarify_id: "q1", call_id: "c4" }],
      ["approval.expired", { approval_id: "a1" }],
      ["approval.agreed", { approval_id: "a2", agreed: [{ id: "u2" }] }],
      decide("a3", "once", { arguments: { command: "make test" } }),
      ["approval.cancelled", { approval_id: "q1" }],
    );
    expect(items.map(waitsForPerson)).toEqual([false, true, false, false]);
    expect(items).toMatchObject([
      { approvals: [{ outcome: { status: "expired" } }] },
      { approvals: [{ agreed: [{ id: "u2" }] }] },
      { arguments: { command: "make test" } },
      { question: { outcome: { status: "cancelled" } } },
    ]);
  });

  it("waits again when an approved call is asked about a second time", () => {
    const { items } = reduce(ask("a1", "c1"), decide("a1", "once"), ask("a2", "c1"));
    expect(items.map(waitsForPerson)).toEqual([true]);
  });

  it("drops a removed turn and its files, but not the tokens it spent", () => {
    const removal = ["turn.removed", { run_id: null, removed_run_id: "r1" }];
    const transcript = reduce(start("r0", "Kept"), end("r0", 5), ...RUN, removal);
    expect(transcript).toMatchObject({ items: [{ text: "Kept" }], artifacts: [], tokens: 35 });
  });

  it("tells a person's Stop from a restart", () => {
    const stopped = (reason, stopped_by) => ["run.stopped", { reason, stopped_by, usage: usage(0) }];
    const { items } = reduce(
      stopped("user", { id: "u1", name: "Admin" }),
      ["run.interrupted", {}],
      stopped("external", null),
    );
    expect(items.map(({ text }) => text)).toEqual([
      "Stopped by Admin",
      "Interrupted by a server restart",
      "Stopped by the server",
    ]);
  });

  it("counts a compaction by hand as no turn", () => {
    const { items } = reduce(
      start("r1"),
      end("r1"),
      ["run.started", { run_id: "r2", input: "", purpose: "compaction" }],
      ["compaction.finished", { run_id: "r2", tokens_before: 9000, tokens_after: 800 }],
    );
    expect(items).toMatchObject([{ kind: "user" }, { text: expect.stringContaining("9,000 to 800") }]);
    expect(lastTurn(items)).toEqual([items[0]]);
  });
});

describe("tailOf", () => {
  const { items } = reduce(start("r0"), say("m0", "Done", "r0"), end("r0"), ...RUN);

  it("never cuts a turn in two, nor at steering", () => {
    expect(tailOf(items, 1)).toEqual({ items: items.slice(2), hasEarlier: true });
  });

  it("gives everything when there is no more than asked for", () => {
    expect(tailOf(items, 6)).toEqual({ items, hasEarlier: false });
  });
});

describe("toMarkdown", () => {
  it("keeps titles, comments and output from breaking out of their places", () => {
    const { items } = reduce(
      start("r1", "Build it"),
      ask("a1", "c1"),
      decide("a1", "deny", { comment: "no\n# <b>" }),
      finish("c1", "denied", "```\n# not a heading"),
      say("m1", "**Understood.**"),
    );
    expect([...toMarkdown("A [title]\nin two", "Member", items)].join("").split("\n\n")).toEqual([
      "# A \\[title\\] in two",
      "## Member",
      "Build it",
      "## Agent",
      "**Tool shell** (denied)",
      "```bash\nmake\n```",
      "> Denied by Member: no \\# \\<b\\>",
      "````text\n```\n# not a heading\n````",
      "**Understood.**\n",
    ]);
  });
});
