import { type Column, type SQL, sql } from "drizzle-orm";
import { idSchema } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";

function placeOf(cursor: string): SQL {
  const [, millis, lastId] = /^(\d{1,13})_(.+)$/.exec(cursor) ?? [];
  if (!idSchema.safeParse(lastId).success) throw new AppError("validation", "cursor: not one that this list gave out");
  return sql`(${new Date(Number(millis)).toISOString()}::timestamptz, ${lastId}::uuid)`;
}

/** The condition for the rows after `cursor`, in a list ordered by `desc(at), desc(id)`. */
export function olderThan(cursor: string | undefined, at: Column, id: Column): SQL | undefined {
  return cursor ? sql`(${at}, ${id}) < ${placeOf(cursor)}` : undefined;
}

/** The same for a list ordered by `asc(at), asc(id)`. */
export function newerThan(cursor: string | undefined, at: Column, id: Column): SQL | undefined {
  return cursor ? sql`(${at}, ${id}) > ${placeOf(cursor)}` : undefined;
}

/** Takes rows fetched with `limit + 1`; the extra row only shows that more follow. */
export function pageOf<T extends { id: string }>(
  rows: T[],
  limit: number,
  timeOf: (row: T) => Date,
): { rows: T[]; next_cursor: string | null } {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), next_cursor: last ? `${timeOf(last).getTime()}_${last.id}` : null };
}
