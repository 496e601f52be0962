import fc from "fast-check";
import { expect, test } from "vitest";
import { plainSchema } from "./schema";

const text = { type: "string" };
const whole = { type: "integer" };
const object = (properties, more = {}) => ({ type: "object", properties, ...more });

test.each([
  ["an unanchored pattern", { ...text, pattern: "\\d+" }, { ...text, description: "(pattern: \\d+)" }],
  [
    "limits",
    { ...whole, description: "Rows.", exclusiveMinimum: 0, default: 5 },
    { ...whole, description: "Rows. (exclusiveMinimum: 0; default: 5)" },
  ],
  ["a length", { ...text, maxLength: 65536, title: "Body" }, { ...text, description: "(maxLength: 65536)" }],
  ["an array without items", { type: "array" }, { type: "array", items: {} }],
  [
    "a tuple",
    { type: "array", items: [text, whole] },
    { type: "array", items: { anyOf: [text, whole] }, description: "(in this order: string, integer)" },
  ],
  ["a list of types", { type: ["string", "null"] }, { anyOf: [text, { type: "null" }] }],
  ["OpenAPI's nullable", { ...text, nullable: true }, { anyOf: [text, { type: "null" }] }],
  ["oneOf and const", { oneOf: [{ const: "a" }, whole] }, { anyOf: [{ ...text, enum: ["a"] }, whole] }],
  ["a choice of numbers", { ...whole, enum: [1, 2] }, { ...whole, description: "(one of [1,2])" }],
  ["true as a schema", true, {}],
  ["a map", { type: "object", additionalProperties: text }, { type: "object", additionalProperties: text }],
  ["properties named as keywords", object({ pattern: text, $ref: text }), object({ pattern: text, $ref: text })],
  ["a required name that is no property", object({}, { required: ["gone"] }), object({})],
  ["a reference", { $ref: "#/$defs/id", description: "Whose" }, { ...whole, description: "Whose" }],
  [
    "the limits of what is referred to",
    { $ref: "#/$defs/key", description: "Which" },
    { ...text, description: "Which (pattern: K-\\d)" },
  ],
  ["a reference to nowhere", { $ref: "https://example.com/schema" }, {}],
  [
    "a schema inside itself",
    { $ref: "#/$defs/tree" },
    object({ child: { type: "object", description: "(shaped like the one that holds it)" } }),
  ],
  [
    "allOf",
    { allOf: [object({ a: text }, { required: ["a"] }), object({ b: whole }, { required: ["b"] })] },
    object({ a: text, b: whole }, { required: ["a", "b"] }),
  ],
])("%s", (_name, given, expected) => {
  const $defs = { id: whole, key: { ...text, pattern: "K-\\d" }, tree: object({ child: { $ref: "#/$defs/tree" } }) };
  expect(plainSchema(object({ value: given }, { $schema: "any", $defs }))).toEqual(object({ value: expected }));
});

test("the top is always one object", () => {
  expect(plainSchema({})).toEqual(object({}));
  const shapes = [object({ id: whole }, { required: ["id"] }), object({ id: text, title: text })];
  expect(plainSchema({ oneOf: shapes })).toEqual(
    object({ id: { anyOf: [whole, text] }, title: text }, { description: "(give {id} or {id?, title?})" }),
  );
});

test("definitions that multiply stay small", () => {
  const next = (level) => ({ $ref: `#/$defs/${level + 1}` });
  const $defs = Array.from({ length: 40 }, (_, level) => object({ a: next(level), b: next(level), c: next(level) }));
  expect(JSON.stringify(plainSchema({ $defs, ...next(-1) })).length).toBeLessThan(20_000);
});

test("whatever a server lists, only plain keywords come out", () => {
  const kept = ["type", "description", "properties", "required", "additionalProperties", "items", "anyOf", "enum"];
  const key = fc.constantFrom(...kept, "oneOf", "allOf", "$ref", "const", "pattern", "not", "prefixItems");
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(key, tie("value"), { maxKeys: 4 }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("object", "array", "string", "#", "#/properties/type", null, true, 1),
      tie("schema"),
      fc.array(tie("value"), { maxLength: 3 }),
    ),
  }));
  const check = (one) => {
    expect(kept).toEqual(expect.arrayContaining(Object.keys(one)));
    if (one.type === "array") expect(one.items).toBeDefined();
    const inside = [...Object.values(one.properties ?? {}), ...(one.anyOf ?? []), one.items, one.additionalProperties];
    inside.filter((value) => typeof value === "object").forEach(check);
  };
  fc.assert(
    fc.property(schema, (given) => check(plainSchema(given))),
    { seed: 1, numRuns: 500 },
  );
});
