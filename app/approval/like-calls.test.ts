import { expect, test } from "vitest";
import { likeCalls } from "./like-calls";

const setsOf = (...calls) => {
  const plain = { reply_id: "one", tool: "shell", pattern_key: null, reviewers: 0, admin_review: false };
  const sets = likeCalls(calls.map((call, place) => ({ ...plain, approval_id: `${place}`, ...call })));
  return Object.fromEntries([...sets].map(([last, set]) => [last, set.map(({ approval_id }) => approval_id).join()]));
};

test("edits and writes go together, whatever stands between them", () => {
  expect(setsOf({ tool: "edit" }, {}, { tool: "write" }, {}, { tool: "sql" })).toEqual({ 2: "0,2", 3: "1,3" });
});

test.each([
  { reply_id: "another" },
  { pattern_key: "recursive_delete" },
  { reviewers: 1 },
  { admin_review: true },
  { staged: true },
])("a call with %o is left out", (difference) => {
  expect(setsOf({}, {}, difference)).toEqual({ 1: "0,1" });
});

test("approvals that name no reply stay apart", () => {
  expect(setsOf({ reply_id: undefined }, { reply_id: undefined })).toEqual({});
});
