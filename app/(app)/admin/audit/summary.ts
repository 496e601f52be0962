import * as z from "zod";
import type { AuditEntry } from "@/lib/protocol/audit";
import { cutTo } from "@/lib/text/cut";

const SHORT_LENGTH = 240;

const ruleState = z.looseObject({ scope: z.string(), action: z.string() });
type RuleState = z.infer<typeof ruleState>;

export function shortened(text: string): string {
  return cutTo(SHORT_LENGTH, text);
}

/** `rule.created` reads "Rule created". */
export function actionLabel(action: string): string {
  return action.replace(/[._]/g, " ").replace(/^(sso|mcp)\b|^./, (start) => start.toUpperCase());
}

/** An entry's details in one line, without the ids that mean nothing to a reader. */
export function summaryOf({ details }: Pick<AuditEntry, "details">): string {
  const { reason, summary, rule, before } = details ?? {};
  if (typeof reason === "string") return typeof summary === "string" ? `${summary}. ${reason}` : reason;
  const state = ruleState.safeParse(rule).data;
  return state ? ruleSummary(state, ruleState.safeParse(before).data) : phrases(details ?? {}).join(" · ");
}

/** The row already shows a rule's tool and pattern. */
function ruleSummary(rule: RuleState, before: RuleState = rule): string {
  const changes = Object.entries(rule)
    .filter(([key, value]) => value !== before[key])
    .map(([key, to]) => [key, { from: before[key] ?? null, to }]);
  return [`${rule.scope} ${rule.action} rule`, ...phrases(Object.fromEntries(changes))].join(" · ");
}

function phrases(fields: object): string[] {
  return Object.entries(fields).flatMap(([key, value]: [string, unknown]) => {
    const isEmpty = value === "" || (Array.isArray(value) && value.length === 0);
    if (/(^|_)ids?$/.test(key) || value === null || isEmpty) return [];
    const label = key.replaceAll("_", " ");
    if (typeof value !== "object" || Array.isArray(value)) return `${label}: ${shown(value)}`;
    if (!("to" in value)) return phrases(value);
    return `${label}: ${"from" in value ? `${shown(value.from)} → ` : ""}${shown(value.to)}`;
  });
}

function shown(value: unknown): string {
  if (Array.isArray(value)) return value.map(shown).join(", ") || "none";
  if (value === null || value === "") return "none";
  return typeof value === "object" ? phrases(value).join(" ") : String(value);
}
