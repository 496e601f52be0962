import * as z from "zod";
import { argumentsSchema, idSchema, modeSchema, timeSchema } from "./common";
import { reviewersSchema, ruleActionSchema, ruleDraftSchema, ruleSummarySchema, verdictSourceSchema } from "./rules";

const drafts = z.array(ruleDraftSchema).max(5000);

export const checkBody = z.object({
  tool: z.string().min(1).max(200),
  arguments: argumentsSchema,
  mode: modeSchema.optional(),
  rules: drafts.optional().describe("Used in place of the stored rules."),
  draft: ruleDraftSchema.optional().describe("An unsaved rule, tried together with the others."),
  replaces: idSchema.optional().describe("A stored rule to leave out, because the draft is its new form."),
  session_id: idSchema.optional(),
});
export type CheckBody = z.infer<typeof checkBody>;

const judgement = z.object({
  verdict: ruleActionSchema,
  source: verdictSourceSchema,
  reason: z.string(),
  rule: ruleSummarySchema.extend({ id: idSchema.optional(), reviewers: reviewersSchema }).nullable(),
  reviewers: reviewersSchema,
  pattern_key: z.string().nullable(),
  suggested_prefix: z.string().nullable(),
});
export type Judgement = z.infer<typeof judgement>;

export const checkResultSchema = judgement.extend({
  description: z.string(),
  parts: z
    .array(judgement.extend({ text: z.string() }))
    .describe("The first 100, each with the verdict it gets alone."),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

export const backtestBody = z.object({
  rules: drafts,
  replaces: idSchema.optional().describe("A stored rule to leave out, because a draft is its new form."),
  owner: z.enum(["me", "anyone"]).default("anyone").describe("Only an admin's backtest covers other people's calls."),
  limit: z.number().int().min(1).max(100_000).default(10_000).describe("How many changed calls to list."),
});
export type BacktestBody = z.infer<typeof backtestBody>;

export const backtestResultSchema = z.object({
  examined: z.number(),
  changed_count: z.number(),
  changed: z.array(
    z.object({
      call_id: idSchema,
      tool: z.string(),
      command: z.string(),
      from: ruleActionSchema,
      to: ruleActionSchema,
      from_reviewers: reviewersSchema,
      to_reviewers: reviewersSchema,
      at: timeSchema,
    }),
  ),
});
export type BacktestResult = z.infer<typeof backtestResultSchema>;
