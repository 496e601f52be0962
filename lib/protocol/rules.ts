import { z } from "zod";

export const ruleActionSchema = z.enum(["allow", "ask", "deny"]);
export type RuleAction = z.infer<typeof ruleActionSchema>;

/** A rule as an approval card or a tool row names it. */
export const ruleSummarySchema = z.object({
  action: ruleActionSchema,
  tool: z.string(),
  pattern: z.string(),
  exact: z.boolean(),
  scope: z.enum(["team", "user", "session"]),
  note: z.string().nullish(),
});
export type RuleSummary = z.infer<typeof ruleSummarySchema>;

export const verdictSourceSchema = z.enum(["hardline", "rule", "mode", "loop_guard", "read_only", "sandbox", "risk"]);
export type VerdictSource = z.infer<typeof verdictSourceSchema>;
