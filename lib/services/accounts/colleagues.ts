import { and, desc, eq, ne } from "drizzle-orm";
import { db } from "@/db/client";
import { olderThan, pageOf } from "@/db/paging";
import { users } from "@/db/schema/accounts";
import { BUILT_IN_ADMIN } from "@/lib/accounts/users";
import type { Actor, PageQuery } from "@/lib/protocol/common";
import type { Colleagues } from "@/lib/protocol/users";

/** Those with whom a person can share a project. */
export async function listColleagues(actor: Actor, { limit, cursor }: PageQuery): Promise<Colleagues> {
  const isColleague = and(eq(users.disabled, false), ne(users.id, actor.id), ne(users.id, BUILT_IN_ADMIN.id));
  const found = await db()
    .select()
    .from(users)
    .where(and(isColleague, olderThan(cursor, users.createdAt, users.id)))
    .orderBy(desc(users.createdAt), desc(users.id))
    .limit(limit + 1);
  const { rows, next_cursor } = pageOf(found, limit, (row) => row.createdAt);
  return { people: rows.map(({ id, name, email }) => ({ id, name, email })), next_cursor };
}
