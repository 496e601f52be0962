import * as z from "zod";
import { filledText, idSchema, LIMITS, nextCursorSchema, pageQuery, personSchema, timeSchema } from "./common";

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

export const verdictSourceSchema = z.enum([
  "hardline",
  "rule",
  "mode",
  "loop_guard",
  "read_only",
  "sandbox",
  "risk",
  "setup",
]);
export type VerdictSource = z.infer<typeof verdictSourceSchema>;

export const reviewersSchema = z.literal([0, 1, 2], { error: "must be 0, 1 or 2" });
export type Reviewers = z.infer<typeof reviewersSchema>;

const exampleList = z.array(filledText.max(2000)).max(20).default([]);
const examplesSchema = z.strictObject({ match: exampleList, not_match: exampleList });
export type RuleExamples = z.infer<typeof examplesSchema>;

/** An offset can carry a time into a year that cannot be stored. */
const expirySchema = timeSchema.refine(
  (time) => {
    const year = new Date(time).getUTCFullYear();
    return !(year < 1970 || year > 9999);
  },
  { error: "must be in the years 1970 to 9999, in UTC" },
);

const ruleFields = {
  action: z.enum(ruleActionSchema.options, { error: "must be allow, ask or deny" }),
  tool: z.string({ error: "must name a tool" }).regex(/^[\w*.-]{1,200}$/, { error: "must be a tool's name" }),
  pattern: filledText.max(LIMITS.commandBytes),
  exact: z.boolean(),
  scope: z.enum(["team", "user"], { error: "must be team or user" }),
  note: z.string().max(1000).nullable(),
  reviewers: reviewersSchema,
  expires_at: expirySchema.nullable(),
  enabled: z.boolean(),
  examples: examplesSchema.nullable(),
};

export const ruleDraftSchema = z.object({
  ...ruleFields,
  exact: ruleFields.exact.default(false),
  scope: ruleFields.scope.default("user"),
  note: ruleFields.note.default(null),
  reviewers: ruleFields.reviewers.default(0),
  expires_at: ruleFields.expires_at.default(null),
  enabled: ruleFields.enabled.default(true),
  examples: ruleFields.examples.default(null),
});
export type RuleDraft = z.infer<typeof ruleDraftSchema>;

export const ruleChangesSchema = z.object(ruleFields).partial();
export type RuleChanges = z.infer<typeof ruleChangesSchema>;

/** Allowed unless asked, because a program may add a rule for a while and then delete it by the id that it was given. */
export const saveRuleQuery = z.object({
  duplicate: z
    .enum(["allow", "refuse"])
    .default("allow")
    .describe("`refuse` answers 409 if a rule in force says the same."),
});
export type SaveRuleQuery = z.infer<typeof saveRuleQuery>;

export const ruleSchema = z.object({
  ...ruleFields,
  id: idSchema,
  scope: ruleSummarySchema.shape.scope,
  owner: personSchema.nullable().describe("Whose rule it is. A team rule has no owner."),
  author: personSchema.nullable(),
  session_id: idSchema.nullable(),
  warning: z.string().nullable().describe("Why the rule does nothing, starting with the field at fault."),
  hits: z.number(),
  last_hit_at: timeSchema.nullable(),
  created_at: timeSchema,
});
export type Rule = z.infer<typeof ruleSchema>;

export const rulesQuery = pageQuery.extend({
  q: z.string().max(200).optional().describe("Searches patterns, tools, notes and owners."),
  action: ruleActionSchema.optional(),
  scope: ruleSummarySchema.shape.scope.optional().describe("Rules tied to a session are listed only when asked for."),
  owner: z.enum(["me", "anyone"]).default("anyone").describe("Only an admin sees other people's rules."),
});
export type RulesQuery = z.infer<typeof rulesQuery>;

export const ruleListSchema = z.object({ rules: z.array(ruleSchema), next_cursor: nextCursorSchema });
export type RuleList = z.infer<typeof ruleListSchema>;

export function summaryOf({ action, tool, pattern, exact, scope, note }: RuleSummary): RuleSummary {
  return { action, tool, pattern, exact, scope, note: note ?? null };
}
