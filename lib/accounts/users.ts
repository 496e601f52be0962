import { and, eq, ne, sql } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { prebuilt } from "@/db/prebuilt";
import { users } from "@/db/schema/accounts";
import { lockName, type Tx } from "@/db/transaction";
import type { Actor } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";

export type UserRow = typeof users.$inferSelect;

export const actorColumns = { id: users.id, name: users.name, email: users.email, role: users.role };

/** The account behind HOLDPOINT_API_KEY. Its address is not a valid one, so no person can take it or sign in as it. */
export const BUILT_IN_ADMIN: Actor = {
  id: "00000000-0000-4000-8000-000000000001",
  name: "API key",
  email: "api-key@holdpoint",
  role: "admin",
};

export async function insertUser(
  tx: Tx,
  person: Omit<Actor, "id"> & Partial<Pick<UserRow, "disabled" | "monthlyBudget">>,
): Promise<UserRow> {
  const { name, email, role, disabled, monthlyBudget } = person;
  const [row] = await tx
    .insert(users)
    .values({ name, email, role, disabled, monthlyBudget })
    .onConflictDoNothing()
    .returning();
  if (!row) throw emailTaken(email);
  return row;
}

export function emailTaken(email: string): AppError {
  return new AppError("conflict", `${email} already has an account.`);
}

const readUser = prebuilt((q) =>
  q
    .select()
    .from(users)
    .where(eq(users.id, sql.placeholder("id"))),
);

export async function userById(q: Queryable, id: string): Promise<UserRow> {
  const [row] = await readUser(q, { id });
  if (!row) throw notFound("user");
  return row;
}

export async function userByEmail(q: Queryable, email: string): Promise<UserRow | undefined> {
  const [row] = await q.select().from(users).where(eq(users.email, email.trim().toLowerCase()));
  return row;
}

/** Whether a person, as opposed to the built-in account, can act as an admin. */
export async function hasHumanAdmin(q: Queryable): Promise<boolean> {
  const admins = and(eq(users.role, "admin"), eq(users.disabled, false), ne(users.id, BUILT_IN_ADMIN.id));
  return (await q.$count(users, admins)) > 0;
}

/** Makes changes to accounts take turns, so that two admins cannot each demote the other. */
export async function lockAccounts(tx: Tx): Promise<void> {
  await lockName(tx, "holdpoint.accounts");
}
