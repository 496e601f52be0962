import { canonicalHost } from "./host-pattern";
import { indexOf } from "./rule-index";
import type { PolicyContext } from "./types";

/** A private address is reached only when a team rule names it, or its host, in full: no wildcard or mode will do. */
export function mayReachPrivate(hostOrAddress: string, context: PolicyContext): boolean {
  const host = canonicalHost(hostOrAddress);
  if (host === null) return false;
  const rules = indexOf(context).forHost(host);
  if (rules.some((rule) => rule.action === "deny")) return false;
  return rules.some((rule) => rule.action === "allow" && rule.scope === "team" && !rule.pattern.includes("*"));
}
