import { factsOf } from "@/lib/protocol/tools";
import type { CallRow } from "./calls";

const MOST_CHARS = 500;

/** A call in one line, for a model that did not make it: its tool, and what it acted on. */
export function callLine({ name, arguments: args }: Pick<CallRow, "name" | "arguments">): string {
  const { subject } = factsOf(name);
  const whole = JSON.stringify((subject && args[subject]) || args);
  return `${name} ${whole.length > MOST_CHARS ? `${whole.slice(0, MOST_CHARS).toWellFormed()}…` : whole}`;
}
