import { warningOf } from "@/lib/policy/never-matches";
import { problemOfStored } from "@/lib/policy/validate";
import { describeIssues } from "@/lib/protocol/errors";
import { plainWords } from "@/lib/protocol/plain-words";
import type { LeftOut, LineProblem } from "@/lib/protocol/rule-files";
import { type RuleDraft, ruleDraftSchema, ruleSchema } from "@/lib/protocol/rules";
import { translate } from "./claude-code/settings";
import { type Entry, entriesOf, type Found, fieldName } from "./entries";

const MAX_RULES_IN_FILE = 5000;

interface RuleFile {
  rules: { line: number; rule: RuleDraft; warning?: string; remark?: string }[];
  leftOut: LeftOut[];
  problems: LineProblem[];
  /** Columns or keys that mean nothing here, which may be misspelt. */
  ignoredFields: string[];
}

const ALIASES = new Map([
  ["notes", "note"],
  ["expires", "expires_at"],
  ["expiry", "expires_at"],
  ["expiresat", "expires_at"],
]);

/** Reads every rule of a file for one scope, and says line by line what is wrong with the rest. */
export function readRuleFile(text: string, scope: RuleDraft["scope"], now = new Date()): RuleFile {
  // What was stored must come back whole, with the rules that do nothing.
  const isExport = /^\s*\{\s*"rules"\s*:/.test(text);
  const entries = translated(entriesOrProblem(text));
  const file: RuleFile = { rules: [], leftOut: [], problems: [], ignoredFields: [] };
  const ignored = new Set<string>();
  for (const entry of entries) {
    if ("message" in entry) {
      file.problems.push(entry);
      continue;
    }
    if ("reason" in entry) {
      file.leftOut.push(entry);
      continue;
    }
    const fields = understood(entry);
    for (const name of Object.keys(fields)) if (!Object.hasOwn(ruleSchema.shape, name)) ignored.add(name);
    const read = draftOf(fields, scope);
    if (typeof read === "string") {
      file.problems.push({ line: entry.line, message: read });
      continue;
    }
    const warning = warningOf(read, now) ?? undefined;
    if (warning && !isExport) file.problems.push({ line: entry.line, message: warning });
    else file.rules.push({ line: entry.line, rule: read, warning, remark: entry.remark });
  }
  if (!file.rules.length && !file.problems.length) file.problems.push({ line: 1, message: "The file holds no rules." });
  return { ...file, ignoredFields: [...ignored].slice(0, 20) };
}

/** Claude Code's permissions are translated together, since a deny bears on the allows around it. */
function translated(found: Found[]): (Entry | LeftOut | LineProblem)[] {
  const permissions = found.filter((one) => "permission" in one);
  const others = found.flatMap((one) => ("permission" in one ? [] : one));
  return [...others, ...translate(permissions)].sort((a, b) => a.line - b.line);
}

function entriesOrProblem(text: string): Found[] {
  try {
    const entries = entriesOf(text);
    const beyond = entries[MAX_RULES_IN_FILE];
    return beyond ? [{ line: beyond.line, message: `A file may hold ${MAX_RULES_IN_FILE} rules at most.` }] : entries;
  } catch (error) {
    if (error instanceof RangeError)
      return [{ line: 1, message: "The file is nested too deeply to be a list of rules." }];
    throw error;
  }
}

function draftOf(fields: Record<string, unknown>, scope: RuleDraft["scope"]): RuleDraft | string {
  const expiry = fields.expires_at;
  if (typeof expiry === "string" && !ruleSchema.shape.expires_at.safeParse(expiry).success) {
    return `expires_at: write “${expiry.slice(0, 40)}” year first, as in 2030-12-31 or 2030-12-31 17:00 (UTC)`;
  }
  const missing = ["action", "tool", "pattern"].find((name) => fields[name] === undefined);
  if (missing) return `${missing}: is missing`;
  const { data: draft, error } = ruleDraftSchema.safeParse({ scope, ...fields }, { error: plainWords });
  if (error) return describeIssues(error);
  if (draft.scope !== scope) return `scope: this is a ${draft.scope} rule, and the import is of ${scope} rules`;
  return problemOfStored(draft) ?? draft;
}

/** Spreadsheets and people write names in any case, and every value as text. */
function understood({ fields }: Entry): Record<string, unknown> {
  const pairs = Object.entries(fields).flatMap(([written, value]) => {
    const name = ALIASES.get(fieldName(written)) ?? fieldName(written);
    if (value === null || value === "") return [];
    return [[name, typeof value === "string" ? fromText(name, value) : value]];
  });
  return Object.fromEntries(pairs);
}

function fromText(name: string, text: string): unknown {
  const word = text.trim().toLowerCase();
  switch (name) {
    case "action":
    case "scope":
      return word === "personal" ? "user" : word;
    case "tool":
      return word.startsWith("mcp__") ? text.trim() : word;
    case "exact":
    case "enabled":
      return /^(true|yes|y|1|on)$/.test(word) ? true : /^(false|no|n|0|off)$/.test(word) ? false : text;
    case "reviewers":
      return /^\d+([.,]0{1,2})?$/.test(word) ? Number.parseInt(word, 10) : text;
    case "expires_at": {
      const [, year, month = "", day = "", time = "00:00", seconds = ":00"] =
        /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ t](\d\d:\d\d)(:\d\d)?)?$/.exec(word) ?? [];
      return year ? `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}T${time}${seconds}Z` : text.trim();
    }
    default:
      return text;
  }
}
