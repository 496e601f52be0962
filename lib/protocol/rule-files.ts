import * as z from "zod";
import { idSchema } from "./common";
import { ruleActionSchema, ruleDraftSchema } from "./rules";

const scope = ruleDraftSchema.shape.scope;

export const ruleScopeQuery = z.object({ scope });
export type RuleScopeQuery = z.infer<typeof ruleScopeQuery>;

export const importBody = z.object({
  text: z
    .string()
    .describe("The file: JSON, JSON Lines, CSV, lines such as `deny shell git push`, or the settings of Claude Code."),
  scope,
  preview: z.boolean().default(false).describe("Report what would happen, and change nothing."),
  mode: z
    .enum(["add", "match"])
    .default("add")
    .describe("`match` also changes and removes rules, until they are the file's."),
  if_version: z
    .string()
    .max(100)
    .optional()
    .describe("A preview's `version`. If the rules have changed since, the answer is 409."),
});
export type ImportBody = z.infer<typeof importBody>;

const lineProblemSchema = z.object({ line: z.number(), message: z.string() });
export type LineProblem = z.infer<typeof lineProblemSchema>;

export const COMPARED_FIELDS = ["action", "pattern", "reviewers", "enabled", "expires_at", "note", "examples"] as const;
export type ComparedField = (typeof COMPARED_FIELDS)[number];

const storedRuleSchema = ruleDraftSchema.extend({ id: idSchema });

const comparisonSchema = z.object({
  status: z.enum(["new", "changed", "same", "repeated"]).describe("`repeated` says again what another line says."),
  stored: storedRuleSchema.nullable().describe("The stored rule with this tool and pattern, as it was before."),
  differences: z.array(z.enum(COMPARED_FIELDS)),
});
export type Comparison = z.infer<typeof comparisonSchema>;

const leftOutSchema = z.object({
  line: z.number(),
  action: ruleActionSchema.nullable().describe("Null for a setting that is no permission."),
  text: z.string(),
  reason: z.string(),
});
export type LeftOut = z.infer<typeof leftOutSchema>;

export const importReportSchema = z.object({
  rules: z.array(
    comparisonSchema.extend({
      line: z.number(),
      rule: ruleDraftSchema,
      is_new: z.boolean().describe("Whether this mode adds it as a rule of its own."),
      warning: z.string().optional().describe("Why an exported rule does nothing."),
      remark: z.string().optional().describe("How it differs from the permission of Claude Code that it stands for."),
    }),
  ),
  not_in_file: z.array(storedRuleSchema).describe("The rules that `match` removes."),
  left_out: z.array(leftOutSchema).describe("What Claude Code's settings hold that has no equivalent."),
  problems: z.array(lineProblemSchema),
  ignored_fields: z.array(z.string()),
  version: z.string().describe("Names the stored rules as they were compared."),
  added: z.number(),
  updated: z.number(),
  removed: z.number(),
});
export type ImportReport = z.infer<typeof importReportSchema>;

export const packListSchema = z.object({
  packs: z.array(
    z.object({
      name: z.string(),
      title: z.string(),
      description: z.string(),
      rules: z.array(ruleDraftSchema),
      missing: z.number().describe("How many of its rules the scope does not have yet."),
    }),
  ),
});
export type PackList = z.infer<typeof packListSchema>;

export const addPackBody = z.object({ name: z.string().max(100), scope });
export type AddPackBody = z.infer<typeof addPackBody>;

export const addedSchema = z.object({ added: z.number() });
