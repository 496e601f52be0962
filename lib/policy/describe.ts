import type { PolicyCall } from "./types";

/** The argument that says what each tool acts on. */
export const SUBJECT_KEYS = new Map([
  ["shell", "command"],
  ["read", "file_path"],
  ["write", "file_path"],
  ["edit", "file_path"],
  ["attach_file", "file_path"],
  ["glob", "pattern"],
  ["grep", "pattern"],
  ["webfetch", "url"],
  ["network", "host"],
  ["question", "question"],
]);

/** The command, path or address of a call; for other tools, all of its arguments. */
export function describeCall(call: PolicyCall): string {
  const key = SUBJECT_KEYS.get(call.tool);
  const subject = key && call.arguments[key];
  return typeof subject === "string" ? subject : canonicalArguments(call);
}

/** JSON with sorted keys, so that two calls which differ only in their order read the same. */
export function canonicalArguments(call: PolicyCall): string {
  return JSON.stringify(call.arguments, (_, value: unknown) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}
