import ipaddr from "ipaddr.js";
import { boundedCache } from "./bounded-cache";
import type { PolicyRule } from "./types";

/** One spelling for each host: lower case, punycode, no final dot, addresses in their usual form. Null if no host. */
export function canonicalHost(host: string): string | null {
  const bare = host.trim().replace(/^\[(.*)\]$/, "$1");
  if (ipaddr.IPv6.isValid(bare)) return ipaddr.process(bare).toString();
  if (/[\s/\\@:?#*]/.test(bare) || !URL.canParse(`http://${bare}`)) return null;
  return new URL(`http://${bare}`).hostname.replace(/\.$/, "") || null;
}

export function hostOfUrl(url: string): string | null {
  return URL.canParse(url) ? canonicalHost(new URL(url).hostname) : null;
}

const canonicalPattern = boundedCache(256 * 1024, canonicalHost);

/** Makes a function that gives the rules which cover a host, as `canonicalHost` spells it. */
export function hostRules(rules: PolicyRule[]): (host: string) => PolicyRule[] {
  const compiled = rules.map((rule) => ({ rule, matches: hostMatcher(rule) }));
  return (host) => compiled.filter(({ matches }) => matches(host)).map(({ rule }) => rule);
}

function hostMatcher({ pattern, exact }: PolicyRule): (host: string) => boolean {
  if (pattern === "*" && !exact) return () => true;
  const coversSubdomains = pattern.startsWith("*.") && !exact;
  const named = canonicalPattern(coversSubdomains ? pattern.slice(2) : pattern);
  if (named === null) return () => false;
  const suffix = `.${named}`;
  return coversSubdomains ? (host) => host.endsWith(suffix) : (host) => host === named;
}
