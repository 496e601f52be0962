import type * as z from "zod";

type Issue = z.core.$ZodRawIssue;

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

const FORMATS: Record<string, string> = {
  email: "an email address, such as name@example.com",
  url: "a whole address, such as https://example.com",
  sha256_hex: "a SHA-256 hash, as 64 hexadecimal digits",
  guid: "an id",
  date: "a date, such as 2030-01-31",
  datetime: "a date and time, such as 2030-01-31T09:00:00Z",
};

const UNITS: Record<string, [one: string, many: string]> = {
  string: ["character", "characters"],
  array: ["entry", "entries"],
};

function limit(side: "least" | "most", amount: number | bigint, origin: string, inclusive = true): string {
  const [unit, figure] = [UNITS[origin], amount.toLocaleString("en", { maximumFractionDigits: 20 })];
  if (unit && side === "least" && amount === 1) return "must not be empty";
  if (unit) return `must have at ${side} ${figure} ${unit[amount === 1 ? 0 : 1]}`;
  return inclusive ? `must be at ${side} ${figure}` : `must be ${side === "least" ? "more" : "less"} than ${figure}`;
}

/** Says what is wrong with a value, to follow its field's name. A schema's own message comes first. */
export function plainWords(issue: Issue): string {
  if (issue.input === undefined) return "must be given";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPES[issue.expected] ?? issue.expected}`;
    case "too_small":
      return limit("least", issue.minimum, issue.origin, issue.inclusive);
    case "too_big":
      return limit("most", issue.maximum, issue.origin, issue.inclusive);
    case "not_multiple_of":
      return `must be a multiple of ${issue.divisor}`;
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.join(", ")}`;
    case "invalid_format":
      if (issue.format === "starts_with") return `must start with ${issue.prefix}`;
      return `must be ${FORMATS[issue.format] ?? "written in another form"}`;
    case "unrecognized_keys":
      return `there is no field ${issue.keys.join(" or ")}`;
    case "invalid_key":
    case "invalid_element":
      return issue.issues.map(({ message }) => message).join(", and ");
    case "invalid_union":
      // An alternative of the wrong type says nothing about the value that was meant.
      return (
        issue.errors.flat().find(({ code }) => code !== "invalid_type")?.message ??
        (Array.isArray(issue.options)
          ? `must be one of ${issue.options.join(", ")}`
          : "is not of a kind that this takes")
      );
    case "custom":
      return "is not allowed";
  }
}
