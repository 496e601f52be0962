import { outgoingArgumentsOf } from "@/lib/protocol/outgoing";
import { type RuleDraft, summaryOf } from "@/lib/protocol/rules";
import { factsOf, isBuiltInTool } from "@/lib/protocol/tools";
import { examine } from "./examine";
import { canonicalHost } from "./host-pattern";
import { whyNeverMatches } from "./never-matches";
import { pushPatternProblem } from "./outgoing/push";
import { requestPatternProblem } from "./outgoing/request";
import { quoted } from "./reasons";
import { shellPattern } from "./shell/pattern";
import { matchesExample, sqlPatternProblem } from "./sql/examine";
import type { PolicyCall, PolicyRule } from "./types";
import { unboundContext } from "./unbound-context";

const MAX_PATTERN_LENGTH = 4096;

export function asPolicyRule(draft: RuleDraft): PolicyRule {
  const expiresAt = draft.expires_at ? new Date(draft.expires_at) : null;
  return { ...summaryOf(draft), reviewers: draft.reviewers, expiresAt };
}

/** Why a rule would not do what it seems to say, starting with the field at fault; null for a sound rule. */
export function problemOf(draft: RuleDraft): string | null {
  return problemOfForm(draft) ?? whyNeverMatches(draft);
}

function problemOfForm(draft: RuleDraft): string | null {
  const problem = patternProblem(draft);
  return problem ? `pattern: ${problem}` : (toolProblem(draft.tool) ?? examplesProblem(draft));
}

/** What keeps a rule from being stored at all. A new one must also be able to match: see `whyNeverMatches`. */
export function problemOfStored(draft: RuleDraft): string | null {
  const mayHaveReviewers = draft.action === "ask" && draft.scope === "team";
  return draft.reviewers && !mayHaveReviewers
    ? "reviewers: only a team ask rule can need reviewers"
    : problemOfForm(draft);
}

function toolProblem(tool: string): string | null {
  const lower = tool.toLowerCase();
  const meant = lower === "bash" ? "shell" : isBuiltInTool(lower) ? lower : tool;
  return meant === tool ? null : `tool: there is no tool ${tool}; use ${meant}`;
}

function patternProblem({ action, tool, pattern, exact }: RuleDraft): string | null {
  if (pattern.includes("\0") || !pattern.isWellFormed()) return "holds a NUL or half a character";
  if (exact && tool.includes("*")) return "an exact rule needs one tool, without *";
  if (tool === "network") {
    const host = exact ? pattern : pattern.replace(/^\*\./, "");
    if ((pattern === "*" && !exact) || canonicalHost(host)) return null;
    return "must be a host such as example.com or *.example.com, with no scheme, port or path";
  }
  if (tool === "request") return requestPatternProblem(pattern, exact);
  if (tool === "push") return pushPatternProblem(pattern);
  if (tool === "sql") return sqlPatternProblem(pattern, exact);
  if (exact) return null;
  if (pattern.length > MAX_PATTERN_LENGTH)
    return `only an exact rule can be longer than ${MAX_PATTERN_LENGTH} characters`;
  if (tool === "shell") return shellProblem(pattern, action === "allow");
  if (tool === "read" || tool === "write") return pathProblem(pattern);
  if (pattern === "*") return null;
  const meant = tool.toLowerCase() === "bash" ? "shell" : factsOf(tool.toLowerCase()).ruleTool;
  return `must be * for ${tool}; for a pattern, use the tool ${meant ?? "shell, read, write or network"}`;
}

function shellProblem(pattern: string, allows: boolean): string | null {
  if (/[\u00a0\u200b\u2013\u2014\u2018\u2019\u201c\u201d\ufeff]/.test(pattern)) {
    return "holds a curly quote, a long dash or a special space, as pasted text does; retype it, or make the rule exact";
  }
  const { commands, isReadable } = shellPattern(pattern, false);
  if (!isReadable) return "is not valid bash; check its quotes and brackets";
  if (!pattern.includes("*")) return null;
  if (!commands.length) return "a pattern with * holds only a command's words; use a write rule for a redirection";
  return allows && commands.length > 1 ? "an allow rule with * covers one command; write a rule for each" : null;
}

function pathProblem(pattern: string): string | null {
  if (pattern.startsWith("!")) return "cannot be negated; a deny always wins over an allow";
  if (/[\n\r]/.test(pattern)) return "must be one line; write a rule for each path";
  if (/^\s/.test(pattern)) return "must not start with a space";
  if (pattern.replace(/\\[\\*?[\]!# ]/g, "").includes("\\")) return "separate folders with /, not \\";
  return pattern.split("/").includes("..") ? "cannot hold .." : null;
}

function examplesProblem(draft: RuleDraft): string | null {
  if (!draft.examples) return null;
  const context = unboundContext([{ ...asPolicyRule(draft), expiresAt: null }]);
  const matches = (example: string): boolean => {
    if (draft.tool === "sql") return matchesExample(asPolicyRule(draft), example);
    const parts = examine(exampleCall(draft.tool, example), context, () => true);
    if (draft.action !== "allow") return parts.some((one) => one.restrictions.length > 0);
    return parts.some((one) => one.allowedBy) && parts.every((one) => one.allowedBy || one.readOnly);
  };
  const missed = draft.examples.match.find((example) => !matches(example));
  if (missed) return `examples: the rule does not match ${quoted(missed)}`;
  const caught = draft.examples.not_match.find(matches);
  return caught ? `examples.not_match: the rule matches ${quoted(caught)}, which it should not` : null;
}

/** An example is a command, a path, a host or address, or for other rules a tool's name. */
function exampleCall(tool: string, example: string): PolicyCall {
  if (tool === "network" && example.includes("://")) return { tool: "webfetch", arguments: { url: example } };
  if (tool === "request" || tool === "push") return { tool, arguments: outgoingArgumentsOf(tool, example) };
  const key = factsOf(tool).subject;
  return key ? { tool, arguments: { [key]: example } } : { tool: example, arguments: {} };
}
