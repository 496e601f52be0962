import * as z from "zod";
import { personSchema, type Usage, usageSchema } from "./common";
import { spendingSchema } from "./cost";

export const NO_USAGE: Usage = { input_tokens: 0, output_tokens: 0, total_tokens: 0 };

/** Usage as the tables hold it. */
export type TokenCounts = Record<"inputTokens" | "cachedInputTokens" | "cacheWriteTokens" | "outputTokens", number>;

export function usageOf({ inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens }: TokenCounts): Usage {
  return {
    input_tokens: inputTokens,
    output_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
    ...(cachedInputTokens > 0 && { cached_input_tokens: cachedInputTokens }),
    ...(cacheWriteTokens > 0 && { cache_write_tokens: cacheWriteTokens }),
  };
}

export function countsOf(...usages: Usage[]): TokenCounts {
  const total = (key: keyof Usage): number => usages.reduce((sum, usage) => sum + (usage[key] ?? 0), 0);
  return {
    inputTokens: total("input_tokens"),
    cachedInputTokens: total("cached_input_tokens"),
    cacheWriteTokens: total("cache_write_tokens"),
    outputTokens: total("output_tokens"),
  };
}

export const usageQuery = z.object({
  days: z.coerce.number().int().min(1).max(366).default(30).describe("Whole UTC days, ending with today."),
});
export type UsageQuery = z.infer<typeof usageQuery>;

const waitMs = z.number().nullable().describe("From asking to a decision. Null where nothing was decided.");

const approvalCountsSchema = z.object({
  asked: z.number(),
  granted: z.number(),
  denied: z.number(),
  expired: z.number(),
  cancelled: z.number(),
  waiting: z.number(),
  median_wait_ms: waitMs,
  p90_wait_ms: waitMs,
});
export type ApprovalCounts = z.infer<typeof approvalCountsSchema>;

const spentSchema = spendingSchema.extend({ usage: usageSchema });
export type Spent = z.infer<typeof spentSchema>;

const figuresSchema = spentSchema.extend({ approvals: approvalCountsSchema });
export type Figures = z.infer<typeof figuresSchema>;

export const usageReportSchema = figuresSchema.extend({
  days: z.array(figuresSchema.extend({ date: z.iso.date() })).describe("Every day of the period, oldest first."),
  people: z.array(figuresSchema.extend(personSchema.shape)).describe("Those who were active, most tokens first."),
  models: z.array(spentSchema.extend({ id: z.string() })),
});
export type UsageReport = z.infer<typeof usageReportSchema>;
