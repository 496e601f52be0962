import { expect, test } from "vitest";
import * as z from "zod";
import { AppError, parseInput, problemsOf } from "./errors";

function refusalOf(schema, value) {
  try {
    parseInput(z.object({ field: schema }), { field: value });
  } catch (error) {
    return error;
  }
}

test.each([
  ["must be given", z.string(), undefined],
  ["must be text", z.string(), 1],
  ["must be a whole number", z.number().int(), 1.5],
  ["must not be empty", z.string().min(1), ""],
  ["must have at least 8 characters", z.string().min(8), "short"],
  ["must have at most 1 entry", z.array(z.number()).max(1), [1, 2]],
  ["must be at most 100,000", z.number().max(100_000), 100_001],
  ["must be at least 0.0001", z.number().min(0.0001), 0],
  ["must be more than 0", z.number().positive(), 0],
  ["must be one of ask, deny", z.enum(["ask", "deny"]), "maybe"],
  ["must be an email address, such as name@example.com", z.email(), "a@b"],
  ["must start with /", z.string().startsWith("/"), "opt"],
  ["there is no field extra", z.strictObject({}), { extra: 1 }],
  ["must have at most 2 characters", z.union([z.array(z.string()), z.string().max(2)]), "long"],
  ["must be soon", z.number().max(1, { error: "must be soon" }), 2],
])("a refusal says that a field %s", (message, schema, value) => {
  expect(refusalOf(schema, value)).toMatchObject({
    message: `field: ${message}`,
    details: [{ path: "field", message }],
  });
});

test("a refusal blames the field that its message starts with, and a sentence blames none", () => {
  const blamed = (code, message) => problemsOf(new AppError(code, message));
  expect(blamed("validation", "oauth.scope: is bad: very")).toEqual([{ path: "oauth.scope", message: "is bad: very" }]);
  expect(blamed("validation", "Nothing was imported. Line 3: action")).toEqual([]);
  expect(blamed("upstream", "fatal: not a repository")).toEqual([]);
});
