import * as z from "zod";
import type { Usage } from "./common";
import type { Price } from "./models";

/** Only Anthropic reports writes to its cache, and it charges a quarter more for them. */
const CACHE_WRITE_FACTOR = 1.25;
export const WARNING_SHARE = 0.8;

export const spendingSchema = z.object({
  cost: z.number().nullable().describe("Dollars. Null if no model with a price was used."),
  unpriced_tokens: z.number().describe("Used by models with no price, and so missing from `cost`."),
});
export type Spending = z.infer<typeof spendingSchema>;

export const NO_SPENDING: Spending = { cost: null, unpriced_tokens: 0 };

export const budgetSchema = z.object({
  limit: z.number().nullable().describe("The person's own monthly budget, else the team's default. Null for none."),
  spent: z.number().describe("In this calendar month, by UTC."),
});
export type Budget = z.infer<typeof budgetSchema>;

export function costOf(usage: Usage, { input, cached_input = input, output }: Price): number {
  const { cached_input_tokens: read = 0, cache_write_tokens: written = 0 } = usage;
  const fresh = Math.max(usage.input_tokens - read - written, 0);
  return ((fresh + written * CACHE_WRITE_FACTOR) * input + read * cached_input + usage.output_tokens * output) / 1e6;
}

const cents = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const small = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumSignificantDigits: 2 });

/** Less than a cent still shows, since that is what one request often costs. */
export function formatCost(amount: number): string {
  return (amount > 0 && amount < 0.01 ? small : cents).format(amount);
}
