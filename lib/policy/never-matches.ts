import type { RuleDraft } from "@/lib/protocol/rules";
import { BUILT_IN_TOOL_NAMES } from "@/lib/protocol/tools";
import { quoted } from "./reasons";
import { PATTERN_KINDS } from "./rule-index";
import { names } from "./shell/arguments";
import { shellPattern } from "./shell/pattern";
import { subcommandsOf } from "./shell/prefix";
import { fits, overlap } from "./wildcard";

type Subject = Pick<RuleDraft, "action" | "tool" | "pattern" | "exact">;

/**
 * Why a well-formed rule can never match, starting with the field at fault. Such rules could once be saved, so a stored
 * or exported one is kept, with this as its warning.
 */
export function whyNeverMatches({ action, tool, pattern, exact }: Subject): string | null {
  const unknownTool = toolMistake(tool);
  if (unknownTool) return `tool: ${unknownTool}`;
  if (action === "allow" && tool === "remember")
    return "tool: no rule can allow remember; a person approves each memory";
  if (exact) return null;
  const isPath = tool === "read" || tool === "write";
  const mistake = tool === "shell" ? shellMistake(pattern, action === "allow") : isPath ? pathMistake(pattern) : null;
  return mistake && `pattern: ${mistake}`;
}

function whyExpired({ expires_at }: Pick<RuleDraft, "expires_at">, now: Date): string | null {
  return expires_at && new Date(expires_at) <= now ? "expires_at: is in the past, so the rule does nothing" : null;
}

function toolMistake(tool: string): string | null {
  const known = [...new Set([...PATTERN_KINDS, ...BUILT_IN_TOOL_NAMES])];
  const wanted = tool.split("*");
  if (known.some((name) => fits(wanted, name))) return null;
  // A server may be added later, and a long name is cut short with a hash.
  if (wanted.length > 1 ? overlap(wanted, ["mcp__", ""]) : /^mcp__(.+__.|.{50})/.test(tool)) return null;
  if (tool.startsWith("mcp__"))
    return `${tool} names no tool; for all of a server's, use ${tool.replace(/_+$/, "")}__*`;
  return `there is no tool ${tool}; use one of ${known.join(", ")}, or mcp__SERVER__TOOL`;
}

const NOT_A_REGEX = "is not a regular expression; write the command's words, with * for any text";
const READ_NO_PIPE = new Set(names("rm rmdir mv cp ln chmod chown mkdir touch kill wget git npm yarn pnpm pip make"));

/** Then a `|` before it was meant as "or". */
function ignoresInput(program: string, before: string | undefined): boolean {
  return program === before || READ_NO_PIPE.has(program);
}

function shellMistake(pattern: string, allows: boolean): string | null {
  const text = pattern.trim();
  if (/^#[^\n]*$/.test(text)) return "is only a comment";
  if (/^[$%>] /.test(text)) return "starts with a prompt; leave that out";
  if (/^(`[^`]*`|"[^"/]* [^"]*"|'[^'/]* [^']*')$/.test(text)) return "is wrapped in quotes; leave them out";
  if (/^\/\w+ [^/]*\/[gi]*$/.test(text)) return NOT_A_REGEX;
  if (/\s\/\/\s+\w/.test(text)) return "holds a comment; put that in the note";
  if (/\s:\*$/.test(text)) return "write * for any arguments, with no colon";
  if (/\s\[(args?|arguments?|options?|flags?)(\.\.\.)?\]/i.test(text)) return "write * for any arguments";
  const { commands } = shellPattern(pattern, false);
  const [first, ...later] = commands.map(({ written }) => written);
  const isChoice = first && subcommandsOf(first).length > 0 && /^\w+ \{[\w-]+,/.test(text);
  if (isChoice || (/\w\|\w/.test(text) && later.some(({ program }) => ignoresInput(program, first?.program))))
    return "is a list; write a rule for each command";
  for (const { written } of commands) {
    const words = written.words.map(({ value }) => value);
    const [program = ""] = words;
    const fixed = [program, ...subcommandsOf(written)];
    const last = words.at(-1) ?? "";
    // A deny or ask rule reads it as meant, but a stored allow rule must not start to allow more.
    if (last.endsWith(":*") && (fixed.length === words.length || last.startsWith("-"))) {
      if (allows) return `for any arguments, write ${quoted(`${text.slice(0, -2)} *`)}, with a space for the colon`;
      continue;
    }
    if (program.startsWith("^") || fixed.slice(1).some((word) => /\.[*+]$|\w\$$/.test(word))) return NOT_A_REGEX;
    if (fixed.some((word) => word.endsWith(","))) return "is a list; write a rule for each command";
    if (last === "..." && words.length > 1) return "write * for any arguments, not ...";
    const lower = program.toLowerCase();
    if (lower !== program && subcommandsOf({ ...written, program: lower }).length)
      return `write ${lower} in lower case`;
  }
  return null;
}

function pathMistake(pattern: string): string | null {
  const text = pattern.trim().replace(/\\./g, "_");
  if (/^#\s|\s(#|\/\/)(\s|[a-z]|$)/i.test(text))
    return "holds a comment; put that in the note, or write \\# for a # in a name";
  if (/^(Read|Write|Edit)\(.*\)$/.test(text)) return "names a tool; write only the path in its brackets";
  if (/^(["'`]).*\1$|^[‘“„].*[’”“]$/.test(text)) return "is wrapped in quotes; leave them out, even around spaces";
  if (/[\u200b\u2060\ufeff]|\u00a0$/.test(pattern))
    return "holds an invisible character, as pasted text does; retype it";
  if (/\{[^}]*,[^}]*\}|[,;]\s*(\*|\.\w)|\.\w+[,;] |\.\w+ (\*?\.\w)|\|/.test(text))
    return "is a list; write a rule for each path";
  if (/^\^|\.\w+\$$/.test(text)) return "is not a regular expression; write it as in .gitignore";
  if (/^([a-z]:\/|\w+:\/\/|\$\{?(HOME|PWD)\b)/i.test(text)) return "must be a path from the workspace's root";
  return /\/\/|.\/\.(\/|$)|^\.$/.test(text) ? "holds an empty or . folder; for every path, write *" : null;
}

/** Why the rule does nothing now, and never will. */
export function warningOf(draft: RuleDraft, now: Date): string | null {
  return whyNeverMatches(draft) ?? whyExpired(draft, now);
}
