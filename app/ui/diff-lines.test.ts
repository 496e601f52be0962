import { createPatch } from "diff";
import { expect, it } from "vitest";
import { parseDiff } from "./diff-lines";

it("does not take a changed line for a file header", () => {
  expect(parseDiff(createPatch("a.sql", "keep\n-- old\n", "keep\n++ new\n"))).toEqual([
    { kind: "same", text: "keep", number: 1 },
    { kind: "removed", text: "-- old", number: 2 },
    { kind: "added", text: "++ new", number: 2 },
  ]);
});

it("reads CRLF files, and keeps a carriage return that is not a line's end", () => {
  const added = parseDiff(createPatch("a", "", "one\r\ntwo\rthree\r\n")).map(({ text }) => text);
  expect(added).toEqual(["one", "two\rthree"]);
});

it("keeps what it does not understand", () => {
  expect(parseDiff("Binary files differ\n")).toEqual([{ kind: "note", text: "Binary files differ" }]);
});
