import { isDeepStrictEqual } from "node:util";
import { storable } from "@/db/columns";
import { pacer } from "@/lib/files/pacer";
import { COMPARED_FIELDS, type ComparedField, type Comparison } from "@/lib/protocol/rule-files";
import type { RuleDraft, RuleSummary } from "@/lib/protocol/rules";

export type StoredRule = RuleDraft & { id: string };

/** Equal for two rules that cover the same calls, however their words are spaced. */
function subjectOf({ tool, exact, pattern }: RuleSummary): string {
  const isPlainWords = tool === "shell" && !exact && !/["'\\\n]/.test(pattern);
  const spaced = isPlainWords ? pattern.trim().replace(/[ \t]+/g, " ") : pattern;
  return storable([tool, exact, tool === "network" && !exact ? spaced.toLowerCase() : spaced].join(" "));
}

/** Equal for two rules of one owner that say the same thing. */
export function identityOf(rule: RuleSummary & { reviewers?: number }): string {
  return [rule.scope, rule.action, rule.reviewers ?? 0, subjectOf(rule)].join(" ");
}

export function isLive({ enabled, expires_at }: RuleDraft, now: Date): boolean {
  return enabled && (expires_at === null || new Date(expires_at) > now);
}

/** Makes a function that says whether a draft adds anything. A rule that is off does not stand in for one that is on. */
export function newcomers(held: RuleDraft[], now: Date): (draft: RuleDraft) => boolean {
  const known = new Set(held.map(identityOf));
  const live = new Set(held.filter((rule) => isLive(rule, now)).map(identityOf));
  return (draft) => {
    const identity = identityOf(draft);
    const isNew = !(isLive(draft, now) ? live : known).has(identity);
    known.add(identity);
    if (isLive(draft, now)) live.add(identity);
    return isNew;
  };
}

function differencesBetween(stored: RuleDraft, draft: RuleDraft): ComparedField[] {
  const [before, after] = [stored, draft].map((rule) => ({
    ...rule,
    note: storable(rule.note ?? ""),
    expires_at: rule.expires_at && Date.parse(rule.expires_at),
  }));
  return COMPARED_FIELDS.filter((field) => !isDeepStrictEqual(before?.[field], after?.[field]));
}

/** Several rules may share a subject, so the closest pairs are made first. */
const LIKENESSES: ((stored: RuleDraft, draft: RuleDraft) => boolean)[] = [
  (stored, draft) => identityOf(stored) === identityOf(draft),
  (stored, draft) => stored.action === draft.action,
  () => true,
];

/** Pairs each line of a file with the stored rule that it stands for, and gives the stored rules that have no line. */
export async function compareRules<Line extends { rule: RuleDraft }>(
  stored: StoredRule[],
  file: Line[],
  now: Date,
): Promise<{ lines: (Line & Comparison)[]; notInFile: StoredRule[] }> {
  const pace = pacer();
  const unpaired = new Map(stored.map((rule) => [subjectOf(rule), new Set<StoredRule>()]));
  for (const rule of stored) unpaired.get(subjectOf(rule))?.add(rule);
  const lines = file.map((line): Line & Comparison => ({ ...line, status: "new", stored: null, differences: [] }));
  const pair = async (areAlike: (typeof LIKENESSES)[number]): Promise<void> => {
    for (const line of lines.filter(({ status }) => status === "new")) {
      await pace();
      const candidates = unpaired.get(subjectOf(line.rule));
      const partner = [...(candidates ?? [])].find((rule) => areAlike(rule, line.rule));
      if (!partner) continue;
      candidates?.delete(partner);
      line.stored = partner;
      line.differences = differencesBetween(partner, line.rule);
      line.status = line.differences.length ? "changed" : "same";
    }
  };

  await pair((rule, draft) => differencesBetween(rule, draft).length === 0);
  const isFirst = newcomers(
    lines.flatMap((line) => line.stored ?? []),
    now,
  );
  for (const line of lines) if (line.status === "new" && !isFirst(line.rule)) line.status = "repeated";
  for (const areAlike of LIKENESSES) await pair(areAlike);
  return { lines, notInFile: [...unpaired.values()].flatMap((rules) => [...rules]) };
}
