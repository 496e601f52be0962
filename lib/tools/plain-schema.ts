import * as z from "zod";

type Schema = z.core.JSONSchema.JSONSchema;

/**
 * A tool's arguments in the few keywords that every server takes. Lengths and patterns break llama.cpp's grammar, Gemini
 * refuses some bounds, and Ollama's templates show no union. Calls are still checked against the whole schema.
 */
export function plainSchemaOf(schema: z.ZodType): Schema {
  return plain(z.toJSONSchema(schema, { io: "input" }));
}

function plain({ anyOf = [], ...own }: Schema): Schema {
  // Null is accepted for an argument that may be left out, and need not be offered.
  const schema = { ...anyOf.find(({ type }) => type !== "null"), ...own };
  const { description, properties, required, items } = schema;
  const entries = Object.entries(properties ?? {}).map(([name, property]) => [name, plain(property as Schema)]);
  return {
    type: [schema.type].flat().find((type) => type !== "null"),
    description,
    enum: schema.enum,
    properties: properties && Object.fromEntries(entries),
    required,
    items: items && plain(items as Schema),
  };
}
