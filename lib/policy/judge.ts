import { maskSecrets } from "@/lib/base/mask";
import type { Mode } from "@/lib/protocol/common";
import type { Reviewers, RuleAction, VerdictSource } from "@/lib/protocol/rules";
import { factsOf, STILL_RUNNING } from "@/lib/protocol/tools";
import { canonicalArguments, describeCall } from "./describe";
import { examine } from "./examine";
import { byPrecedence, isBinding, isCovered, type Part, reviewersOf } from "./part";
import { quoted, readable, reasons } from "./reasons";
import type { Danger } from "./shell/dangers";
import type { PolicyCall, PolicyContext, PolicyRule, Span, Verdict } from "./types";

const LOOP_LENGTH = 3;
const MAX_HIGHLIGHTS = 50;
/** More rules than a person reads in a menu. */
const MAX_PREFIXES = 8;

/** What one step of the order decided, and on account of which parts and rules. */
interface Outcome {
  verdict: RuleAction;
  source: VerdictSource;
  reason: string;
  parts?: Part[];
  rules?: PolicyRule[];
}

/** Calls that a member may not let through alone. */
type Oversight = "network" | "no_sandbox" | null;

/** The one function behind every verdict: the worker's, the tester's and the backtest's. It does no I/O. */
export function judge(call: PolicyCall, context: PolicyContext): Verdict {
  return verdictOn(call, partsOf(call, context), context);
}

/** The verdict that each part of a call would get alone. */
export function judgeParts(call: PolicyCall, context: PolicyContext, limit: number): (Verdict & { text: string })[] {
  return partsOf(call, context)
    .slice(0, limit)
    .map((one) => ({ ...verdictOn(call, [one], context), text: readable(one.text) }));
}

/** Such a call is never saved as a rule, which admins and exports can read. */
export function holdsSecret(call: PolicyCall): boolean {
  const text = describeCall(call);
  return maskSecrets(text) !== text;
}

function oversightOf({ tool }: PolicyCall, context: PolicyContext): Oversight {
  if (context.role === "admin") return null;
  const { ruleTool } = factsOf(tool);
  if (ruleTool === "shell" && !context.sandboxed) return "no_sandbox";
  return ruleTool === "network" && !context.membersMayAllowHosts ? "network" : null;
}

function partsOf(call: PolicyCall, context: PolicyContext): Part[] {
  const teamOnly = oversightOf(call, context) !== null;
  return examine(call, context, (rule) => !teamOnly || rule.scope === "team");
}

function verdictOn(call: PolicyCall, parts: Part[], context: PolicyContext): Verdict {
  // A fetch from the sandbox's own localhost opens no host.
  const needsNobody = (one: Part): boolean => isCovered(one) || (call.tool === "webfetch" && one.contained);
  const oversight = parts.every(needsNobody) ? null : oversightOf(call, context);
  const outcome = restrain(call, parts, context) ?? permit(call, parts, context, oversight);
  const { verdict, source, reason, parts: atIssue = [] } = outcome;
  const rules = [...new Set(outcome.rules)];
  const asks = verdict === "ask";
  // The rule that needs most reviewers comes first.
  const needed = [rules[0] ? reviewersOf(rules[0]) : 0, oversight ? 1 : 0, ...parts.map(connectionReviewers)];
  const reviewers = needed.reduce((most, count) => Math.max(most, count)) as Reviewers;
  const danger = dangerOf(parts);
  const readOnly = parts.every((one) => one.readOnly);
  const mayRemember = asks && source === "risk" && reviewers === 0 && !danger;
  return {
    verdict,
    source,
    reason,
    rule: rules[0] ?? null,
    prefixes: mayRemember ? prefixesOf(call, atIssue) : [],
    patternKey: danger?.key ?? null,
    description: danger?.description ?? factsOf(call.tool).description,
    reviewers: asks ? reviewers : 0,
    adminReview: asks && oversight === "no_sandbox",
    readOnly,
    staged: !readOnly && modeFor(call, context) === "guarded" && factsOf(call.tool).changesFiles,
    highlights: highlightsOf(atIssue),
    dangers: danger ? highlightsOf(parts.filter((one) => one.danger)) : undefined,
    ruleIds: rules.flatMap((rule) => rule.id ?? []),
  };
}

function connectionReviewers(one: Part): Reviewers {
  return isCovered(one) ? 0 : (one.outside?.reviewers ?? 0);
}

/** The steps that no allow rule or mode can lift. */
function restrain(call: PolicyCall, parts: Part[], context: PolicyContext): Outcome | null {
  const forbidden = parts.filter((one) => one.hardline);
  if (forbidden[0])
    return { verdict: "deny", source: "hardline", reason: reasons.hardline(forbidden[0]), parts: forbidden };

  const isDeny = (rule: PolicyRule): boolean => rule.action === "deny";
  const denied = parts.filter((one) => one.restrictions.some(isDeny));
  const denies = [...new Set(denied.flatMap((one) => one.restrictions))].filter(isDeny).sort(byPrecedence);
  if (denies[0]) {
    const reason = whereMatched(denies[0], denied) + reasons.denied(denies[0]);
    return { verdict: "deny", source: "rule", reason, parts: denied, rules: denies };
  }

  // Whoever approved such a line could not know whether they were overruling the rule.
  const unexamined = parts.filter((one) => one.unexamined);
  const atRisk = unexamined.flatMap((one) => one.suspicions).find(isBinding);
  if (atRisk)
    return { verdict: "deny", source: "rule", reason: reasons.tooComplex(atRisk), parts: unexamined, rules: [atRisk] };

  if (context.mode === "plan" && !keepsMemory(call) && !parts.every((one) => one.readOnly)) {
    return { verdict: "deny", source: "mode", reason: reasons.plan, parts: parts.filter((one) => !one.readOnly) };
  }

  const held = parts.filter((one) => one.restrictions.length || one.suspicions.length);
  const matched = new Set(held.flatMap((one) => one.restrictions));
  const [suspected] = [...new Set(held.flatMap((one) => one.suspicions))].sort(byPrecedence);
  const asking = [...matched, ...(suspected ? [suspected] : [])].sort(byPrecedence);
  if (asking[0]) {
    const reason = matched.has(asking[0])
      ? whereMatched(asking[0], held) + reasons.asked(asking[0])
      : reasons.suspected(asking[0]);
    return { verdict: "ask", source: "rule", reason, parts: held, rules: asking };
  }

  return isLooping(call, context) ? { verdict: "ask", source: "loop_guard", reason: reasons.loop } : null;
}

/** It changes nothing in the workspace, so plan mode asks about it as the other modes do. */
function keepsMemory({ tool }: PolicyCall): boolean {
  return factsOf(tool).effect === "keeps_memory";
}

/** Empty where the call itself shows what the rule matched. */
function whereMatched(rule: PolicyRule, parts: Part[]): string {
  const first = parts.find((one) => one.restrictions.includes(rule));
  return first?.script ? `${reasons.inScript(first.script, first.text)} ` : "";
}

/** A command that guarded mode cannot stage is judged by its text, and strictly where the files are others' too. */
function modeFor({ tool, arguments: given }: PolicyCall, { mode, sandboxed, sharesFiles }: PolicyContext): Mode {
  if (!sandboxed) return "default";
  const isUnstaged = mode === "guarded" && tool === "shell" && (given.direct || given.run_in_background);
  if (!isUnstaged) return mode;
  return sharesFiles ? "default" : "auto";
}

function permit(call: PolicyCall, parts: Part[], context: PolicyContext, oversight: Oversight): Outcome {
  const open = parts.filter((one) => !isCovered(one));
  const ask = (reason: string, atIssue = open): Outcome => ({ verdict: "ask", source: "risk", reason, parts: atIssue });
  if (oversight) return ask(reasons[oversight]);
  if (parts.some((one) => one.unexamined)) return ask(reasons.unexamined);

  const mode = modeFor(call, context);
  const leaving = open.filter((one) => one.outside);
  if (leaving[0]) {
    const danger = dangerOf(leaving.filter((one) => !one.danger?.yieldsToWildcards));
    return ask(danger ? reasons.dangerous(danger) : reasons.outside(leaving[0]), mode === "yolo" ? leaving : open);
  }
  if (mode === "yolo") return { verdict: "allow", source: "mode", reason: reasons.yolo };
  if (keepsMemory(call)) return ask(reasons.memory);
  if (!open.length) {
    const rules = parts.flatMap((one) => (one.readOnly ? [] : (one.allowedBy ?? [])));
    if (!rules[0]) return { verdict: "allow", source: "read_only", reason: reasons.readOnly };
    return { verdict: "allow", source: "rule", reason: reasons.allowed(rules[0]), rules };
  }

  // A staged command's changes show whether such a danger is real.
  const dangerous = open.filter(({ danger }) => danger && !(mode === "guarded" && danger.inWorkspace));
  const isLenient = mode === "auto" || mode === "guarded";
  const danger = dangerOf(dangerous);
  if (danger) return ask(reasons.dangerous(danger), isLenient ? dangerous : open);
  if (isLenient && open.every((one) => one.contained)) {
    const reason = mode === "guarded" ? reasons.staged : context.mode === "auto" ? reasons.sandbox : reasons.unstaged;
    return { verdict: "allow", source: "sandbox", reason };
  }
  const subject = call.tool.startsWith("mcp__") ? call.tool : (open[0]?.text ?? call.tool);
  return ask(reasons.uncovered(quoted(subject), open.length - 1));
}

/** Describes every danger, so that a mild one early in the line cannot cover for a grave one after it. */
function dangerOf(parts: Part[]): Danger | null {
  const [first, ...others] = new Map(parts.flatMap(({ danger }) => (danger ? [[danger.key, danger]] : []))).values();
  const clauses = others.map(({ description }) => description.charAt(0).toLowerCase() + description.slice(1));
  if (!first) return null;
  const inWorkspace = parts.every(({ danger }) => danger?.inWorkspace ?? true);
  return { key: first.key, description: [first.description, ...clauses].join("; "), inWorkspace };
}

function isLooping(call: PolicyCall, { recentCalls }: PolicyContext): boolean {
  const last = recentCalls.slice(-LOOP_LENGTH);
  if (last.length < LOOP_LENGTH || isWaiting(call, last[0]?.output ?? "")) return false;
  if (!last.every(({ tool, output }) => tool === call.tool && output === last[0]?.output)) return false;
  const given = canonicalArguments(call);
  return last.every((earlier) => canonicalArguments(earlier) === given);
}

/** Asking again after a while is how one waits. The limit on steps still ends it. */
function isWaiting(call: PolicyCall, output: string): boolean {
  if (call.tool === "shell") return /^\s*sleep +[1-9]/.test(describeCall(call));
  return call.tool === "shell_output" && output.endsWith(`[${STILL_RUNNING}]`);
}

/** None unless every part has one, since the call would still ask. */
function prefixesOf(call: PolicyCall, parts: Part[]): string[] {
  if (!parts.every(({ prefix }) => prefix) || holdsSecret(call)) return [];
  const prefixes = [...new Set(parts.flatMap(({ prefix }) => prefix || []))];
  return prefixes.length <= MAX_PREFIXES ? prefixes : [];
}

/** In order and without overlaps. */
function highlightsOf(parts: Part[]): Span[] {
  const merged: Span[] = [];
  for (const { span } of parts) {
    const last = merged.at(-1);
    if (span && last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else if (span && merged.length < MAX_HIGHLIGHTS) merged.push({ ...span });
  }
  return merged;
}
