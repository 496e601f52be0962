import type { RuleDraft } from "@/lib/protocol/rules";

/** JSON with one rule a line and no defaults, so that it reads and diffs well in a repository. */
export function writeRuleFile(rules: Omit<RuleDraft, "scope">[]): string {
  const lines = rules.map((rule) =>
    JSON.stringify({
      action: rule.action,
      tool: rule.tool,
      pattern: rule.pattern,
      exact: rule.exact || undefined,
      reviewers: rule.reviewers || undefined,
      note: rule.note ?? undefined,
      expires_at: rule.expires_at ?? undefined,
      enabled: rule.enabled ? undefined : false,
      examples: rule.examples ?? undefined,
    }),
  );
  return `{\n  "rules": [${lines.map((line) => `\n    ${line}`).join(",")}\n  ]\n}\n`;
}
