import fc from "fast-check";
import { expect, it } from "vitest";
import { qualifiedName } from "./names";

it("leaves a plain name as it is", () => {
  expect(qualifiedName("tracker", "get-issue_2")).toBe("mcp__tracker__get-issue_2");
});

it("keeps apart tools whose names differ only in what had to be replaced or cut", () => {
  const tools = ["a.b", "a/b", "a_b", `${"x".repeat(80)}1`, `${"x".repeat(80)}2`];
  expect(new Set(tools.map((tool) => qualifiedName("tracker", tool))).size).toBe(tools.length);
});

it("gives a name that every provider accepts, and that a rule for the server covers", () => {
  const property = fc.property(fc.string({ unit: "binary", maxLength: 100 }), (tool) => {
    expect(qualifiedName("tracker", tool)).toMatch(/^mcp__tracker__[\w-]{0,50}$/);
  });
  fc.assert(property, { seed: 1 });
});
