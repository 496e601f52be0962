import { AppError } from "@/lib/protocol/errors";

/** A form field's text, or "" if the form has no such field. */
export function fieldText(form: FormData, name: string): string {
  return String(form.get(name) ?? "");
}

export function fieldLines(form: FormData, name: string): string[] {
  return fieldText(form, name)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Variables or headers, one a line; undefined for an empty field. An error names a line by number, as it may be a secret. */
export function fieldPairs(form: FormData, name: string): Record<string, string> | undefined {
  const pairs = fieldLines(form, name).map((line, index) => {
    const [, key, value] = /^([\w-]+) *[=:] *(.*)$/.exec(line) ?? [];
    if (key !== undefined && value !== undefined) return [key, value];
    throw new AppError("validation", `${name}: line ${index + 1} needs the form NAME=value or Name: value`);
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}
