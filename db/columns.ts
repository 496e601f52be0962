import { bigint, customType, numeric, pgSchema, timestamp, uuid } from "drizzle-orm/pg-core";

export const holdpoint = pgSchema("holdpoint");

/** Postgres text holds neither NUL nor half a surrogate pair; each becomes U+FFFD. */
export function storable(value: string): string {
  return value.toWellFormed().replaceAll("\0", "\uFFFD");
}

export const text = customType<{ data: string }>({ dataType: () => "text", toDriver: storable });

/**
 * `json` and not `jsonb`: it keeps key order, which prompt caches need, and accepts every string. In return, SQL must
 * not look inside it, because `->>` fails on an escaped NUL.
 */
export const json = <T>() =>
  customType<{ data: T; driverData: unknown }>({
    dataType: () => "json",
    toDriver: (value) => JSON.stringify(value),
  })();

/** Milliseconds, like Date, so that a time survives the round trip through a cursor. */
export const time = () => timestamp({ withTimezone: true, precision: 3 });
export const primaryId = () => uuid().primaryKey().defaultRandom();
export const createdAt = () => time().notNull().defaultNow();

/** Dollars. Decimal, so that sums of very small costs are exact. */
export const money = () => numeric({ precision: 24, scale: 12, mode: "number" });

/** `inputTokens` includes those read from a prompt cache and those written to one, which have prices of their own. */
export function tokenCounts() {
  const tokens = () => bigint({ mode: "number" }).notNull().default(0);
  return { inputTokens: tokens(), cachedInputTokens: tokens(), cacheWriteTokens: tokens(), outputTokens: tokens() };
}
