import { connectionPart } from "@/lib/policy/connection";
import { type Part, restricts, type Trust } from "@/lib/policy/part";
import { indexOf } from "@/lib/policy/rule-index";
import type { PolicyContext, PolicyRule } from "@/lib/policy/types";
import { fitsPattern } from "@/lib/policy/wildcard";
import { parseQuery } from "./parse";
import { isRead, VERBS } from "./verbs";

/** The name, and what follows it: a verb or, in an exact rule, a whole query. */
function splitPattern(pattern: string): [string, string] {
  const [, name = "*", rest = "*"] = /^(\S+)\s+(.+)$/s.exec(pattern.trim()) ?? [];
  return [name.toLowerCase(), rest];
}

function namesConnection({ pattern, exact }: PolicyRule, connection: string): boolean {
  return fitsPattern(splitPattern(pattern)[0], exact, connection);
}

function matchesVerb(rule: PolicyRule, connection: string, verb: string): boolean {
  return (
    namesConnection(rule, connection) && fitsPattern(splitPattern(rule.pattern)[1].toLowerCase(), rule.exact, verb)
  );
}

/** An example is a connection's name and then a statement, of which only the first word is read. */
export function matchesExample(rule: PolicyRule, example: string): boolean {
  const [connection = "", verb = ""] = example.trim().toLowerCase().split(/\s+/);
  return rule.pattern === example || matchesVerb(rule, connection, verb);
}

/** One part for each verb of the query. */
export function examineSql(connection: string, query: string, context: PolicyContext, trusts: Trust): Part[] {
  const rules = indexOf(context).byKind.sql.filter((rule) => namesConnection(rule, connection));
  const onQuery = rules.filter((rule) => rule.exact && splitPattern(rule.pattern)[1] === query.trim());
  const onVerb = (verb: string): PolicyRule[] => rules.filter((rule) => matchesVerb(rule, connection, verb));
  const { statements, problem } = parseQuery(query);
  const verbs = new Set(statements.flatMap((statement) => statement.verbs));
  const implied = [...new Set(statements.flatMap((statement) => statement.implied))];
  const hidden = statements.some(({ opaque }) => opaque) ? rules.filter((rule) => restricts(rule) && !rule.exact) : [];
  const danger = statements.find(({ loss }) => loss)?.loss?.danger;

  const parts = [...verbs].map((verb) => {
    const text = `${connection} ${verb}`;
    const matched = [...onQuery, ...onVerb(verb), ...implied.flatMap(onVerb).filter(restricts)];
    const known = { connection, rules: matched, suspicions: hidden, readOnly: isRead(verb), danger, prefix: text };
    return connectionPart(text, known, context, trusts);
  });
  if (!problem) return parts;
  return [...parts, connectionPart(query, { connection, rules: onVerb("*"), unexamined: true }, context, () => false)];
}

export function sqlPatternProblem(pattern: string, exact: boolean): string | null {
  if (pattern === "*" && !exact) return null;
  if (!/^[\w*-]+\s+\S/.test(pattern.trim())) return "must be a connection's name and a verb, as in prod drop or prod *";
  const verb = splitPattern(pattern)[1].toLowerCase();
  if (exact || VERBS.some((known) => fitsPattern(verb, false, known))) return null;
  return `must end in * or one of these verbs: ${VERBS.join(", ")}`;
}
