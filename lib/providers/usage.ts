import { and, type Column, eq, gte, type SQL, sql } from "drizzle-orm";
import { onlyRow, type Queryable } from "@/db/client";
import { tokenUsage } from "@/db/schema/models";
import type { TokenCounts } from "@/lib/protocol/usage";

export const total = (column: Column | SQL): SQL<number> => sql`coalesce(sum(${column}), 0)`.mapWith(Number);

/** The columns that add up a table's token counts. */
export function tokenSums(table: Record<keyof TokenCounts, Column>): Record<keyof TokenCounts, SQL<number>> {
  return {
    inputTokens: total(table.inputTokens),
    cachedInputTokens: total(table.cachedInputTokens),
    cacheWriteTokens: total(table.cacheWriteTokens),
    outputTokens: total(table.outputTokens),
  };
}

export function startOfMonth(): Date {
  const now = new Date();
  return new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth()));
}

export async function spentThisMonth(q: Queryable, userId: string): Promise<number> {
  const rows = await q
    .select({ spent: total(tokenUsage.cost) })
    .from(tokenUsage)
    .where(and(eq(tokenUsage.userId, userId), gte(tokenUsage.createdAt, startOfMonth())));
  return onlyRow(rows).spent;
}
