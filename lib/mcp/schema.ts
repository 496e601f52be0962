type Schema = Record<string, unknown>;

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];

/** Some model server refuses each of these. The MCP server still enforces them, so the model is told in words. */
const SAID_IN_WORDS = [
  ...["format", "pattern", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "default"],
  ...["minProperties", "maxProperties", "dependentRequired", "deprecated"],
];

const MOST_DEPTH = 24;
/** Definitions that each use the next twice would otherwise double in size at every level. */
const MOST_REFERENCES = 200;

const isSchema = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const propertiesOf = ({ properties }: Schema): Schema => (isSchema(properties) ? properties : {});

/**
 * A tool's schema in the part of JSON Schema that every model server takes: `type`, `description`, `properties`,
 * `required`, `additionalProperties`, `items`, `anyOf` and an `enum` of strings. What the original describes still fits.
 */
export function plainSchema(root: Schema): Schema {
  let references = 0;

  /** `trail` is the schemas that this one is inside. Where one recurs, only its type is kept. */
  function plain(given: unknown, trail: Schema[]): Schema {
    if (!isSchema(given)) return {};
    if (trail.includes(given)) return typed({ description: "(shaped like the one that holds it)" }, typesOf(given));
    if (trail.length > MOST_DEPTH) return typed({}, typesOf(given));
    const inner = (schema: unknown): Schema => plain(schema, [...trail, given]);
    const referred = typeof given.$ref === "string" && ++references <= MOST_REFERENCES && lookUp(root, given.$ref);
    return [inner(referred), ...listOf(given.allOf).map(inner), ownPart(given, inner)].reduce(merge);
  }

  // At the top, OpenAI and Anthropic take only an object with `properties`, and no choice between shapes.
  const { anyOf, items, enum: _values, ...top } = plain(root, []);
  const shapes = listOf(anyOf).filter(isSchema);
  const properties = { ...propertiesOfAny(shapes), ...propertiesOf(top) };
  const choice = shapes.length > 1 ? { description: describeChoice(shapes) } : {};
  return withoutUnknownRequired({ ...merge(choice, top), type: "object", properties });
}

/** Without this, the properties of all the shapes would look optional and free to mix. */
function describeChoice(shapes: Schema[]): string {
  const sets = shapes.map((shape) => {
    const [properties, required] = [propertiesOf(shape), listOf(shape.required).map(String)];
    const fields = [...new Set([...required, ...Object.keys(properties)])].map((name) => {
      const values = listOf(Object(properties[name]).enum);
      return `${name}${required.includes(name) ? "" : "?"}${values.length === 1 ? `: ${JSON.stringify(values[0])}` : ""}`;
    });
    return `{${fields.join(", ")}}`;
  });
  return `(give ${sets.join(" or ")})`.toWellFormed();
}

function ownPart(given: Schema, inner: (schema: unknown) => Schema): Schema {
  const result: Schema = {};
  const notes = SAID_IN_WORDS.filter((key) => key in given).map((key) => `${key}: ${inWords(given[key])}`);
  const values = "const" in given ? [given.const] : listOf(given.enum);
  const isTextChoice = values.length > 0 && values.every((value) => typeof value === "string" && value !== "");
  if (isTextChoice) result.enum = values;
  else if (values.length > 0) notes.push(`one of ${JSON.stringify(values)}`);

  const places = listOf(given.prefixItems ?? given.items).map(
    (one) => (isSchema(one) && typesOf(one).join("|")) || "any",
  );
  if (places.length > 1) notes.push(`in this order: ${places.join(", ")}`);

  const words = [typeof given.description === "string" && given.description, notes[0] && `(${notes.join("; ")})`];
  if (words.some(Boolean)) result.description = words.filter(Boolean).join(" ").toWellFormed();

  if (isSchema(given.properties)) {
    result.properties = Object.fromEntries(Object.entries(given.properties).map(([key, one]) => [key, inner(one)]));
  }
  if (Array.isArray(given.required)) result.required = given.required;
  const others = given.patternProperties ? true : given.additionalProperties;
  if (others !== undefined) result.additionalProperties = typeof others === "boolean" ? others : inner(others);

  const items = [...listOf(given.prefixItems), given.items].flat().filter(isSchema);
  if (items.length > 0) result.items = anyOf(items.map(inner));
  const choices = listOf(given.anyOf ?? given.oneOf).map(inner);
  if (choices.length > 0) result.anyOf = choices;
  return typed(result, isTextChoice ? ["string"] : typesOf(given));
}

const inWords = (value: unknown): string => (typeof value === "string" && value ? value : JSON.stringify(value));

function typesOf(schema: Schema): string[] {
  const types = TYPES.filter((type) => [schema.type].flat().includes(type));
  if (types.length === 0) return schema.properties ? ["object"] : schema.items ? ["array"] : [];
  return schema.nullable === true && !types.includes("null") ? [...types, "null"] : types;
}

/** A list of types becomes `anyOf`, and an array always has `items`. */
function typed(schema: Schema, types: string[]): Schema {
  const { description, properties, required, additionalProperties, items = {}, ...rest } = schema;
  const only = (type: string): Schema => {
    if (type === "array") return { type, items };
    return type === "object" ? { type, properties, required, additionalProperties } : { type };
  };
  return defined({ ...anyOf(types.map((type) => defined(only(type)))), description, ...rest });
}

const anyOf = (schemas: Schema[]): Schema => (schemas.length > 1 ? { anyOf: schemas } : (schemas[0] ?? {}));

const defined = (schema: Schema): Schema =>
  Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));

function merge(first: Schema, second: Schema): Schema {
  const merged = { ...first, ...second };
  if (first.properties && second.properties) merged.properties = { ...propertiesOf(first), ...propertiesOf(second) };
  // A definition's limits are in its description, and still hold where a reference to it has another.
  if (first.description && second.description && first.description !== second.description)
    merged.description = `${second.description} ${first.description}`;
  if (first.required && second.required) merged.required = [...listOf(first.required), ...listOf(second.required)];
  return merged;
}

/** A property that differs between the shapes may be any of its forms. */
function propertiesOfAny(shapes: Schema[]): Schema {
  const forms = new Map<string, Map<string, Schema>>();
  for (const [name, form] of shapes.flatMap((shape) => Object.entries(propertiesOf(shape)))) {
    forms.set(name, (forms.get(name) ?? new Map()).set(JSON.stringify(form), form));
  }
  return Object.fromEntries([...forms].map(([name, distinct]) => [name, anyOf([...distinct.values()])]));
}

/** Gemini refuses a required name that is no property. Only a merged schema can tell, so this comes last. */
function withoutUnknownRequired(schema: Schema): Schema {
  const properties = propertiesOf(schema);
  const required = [...new Set(listOf(schema.required))].filter((name) => Object.hasOwn(properties, String(name)));
  const inside = [...Object.values(properties), ...listOf(schema.anyOf), schema.items, schema.additionalProperties];
  inside.filter(isSchema).forEach(withoutUnknownRequired);
  if (required.length > 0) schema.required = required;
  else delete schema.required;
  return schema;
}

/** Follows a pointer within the document. Any other reference leads nowhere. */
function lookUp(root: Schema, reference: string): unknown {
  const [start, ...steps] = reference.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return start === "#" && steps.reduce<unknown>((at, step) => Object(at)[step], root);
}
