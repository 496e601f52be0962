import { createHash } from "node:crypto";

/** The strictest that model providers ask of a function's name. */
const MAX_LENGTH = 64;

/**
 * The name that models and rules use. One that had to be altered ends in a hash of the original, so that two tools
 * never share a name, or a rule, whatever else the server lists.
 */
export function qualifiedName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`;
  const safe = name.replace(/[^\w-]/g, "_");
  if (safe === name && name.length <= MAX_LENGTH) return name;
  const hash = createHash("sha256").update(tool).digest("hex").slice(0, 8);
  return `${safe.slice(0, MAX_LENGTH - hash.length - 1)}_${hash}`;
}
