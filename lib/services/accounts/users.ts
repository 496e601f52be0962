import { hashPassword } from "better-auth/crypto";
import { and, desc, eq, sql } from "drizzle-orm";
import { db, isUniqueViolation } from "@/db/client";
import { storable } from "@/db/columns";
import { notify } from "@/db/notifications";
import { olderThan, pageOf } from "@/db/paging";
import { invitations, tokens, users } from "@/db/schema/accounts";
import { type Tx, transaction } from "@/db/transaction";
import { endLoginsOf } from "@/lib/accounts/logins";
import { leaveNotice } from "@/lib/accounts/notices";
import { storePassword } from "@/lib/accounts/passwords";
import {
  BUILT_IN_ADMIN,
  emailTaken,
  hasHumanAdmin,
  insertUser,
  lockAccounts,
  type UserRow,
  userById,
} from "@/lib/accounts/users";
import { audit, changesBetween } from "@/lib/audit/audit";
import { endWorkInLostWorkspaces } from "@/lib/gate/lost-workspace";
import { settleWaitingCalls } from "@/lib/gate/reconcile";
import { recountReviewers } from "@/lib/gate/reviewers";
import { stopRunsOfUser } from "@/lib/gate/stop";
import type { Actor } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import type { NewUserBody, User, UserChangesBody, UserPage, UsersQuery } from "@/lib/protocol/users";
import { requireAdmin } from "@/lib/services/roles";

export async function listUsers(actor: Actor, { q, limit, cursor }: UsersQuery): Promise<UserPage> {
  requireAdmin(actor);
  const matches = q ? sql`strpos(lower(${users.name} || ' ' || ${users.email}), lower(${storable(q)})) > 0` : undefined;
  const found = await db()
    .select()
    .from(users)
    .where(and(matches, olderThan(cursor, users.createdAt, users.id)))
    .orderBy(desc(users.createdAt), desc(users.id))
    .limit(limit + 1);
  const { rows, next_cursor } = pageOf(found, limit, (row) => row.createdAt);
  return { users: rows.map(toUser), next_cursor };
}

export async function getUser(actor: Actor, id: string): Promise<User> {
  requireAdmin(actor);
  return toUser(await userById(db(), id));
}

export async function createUser(actor: Actor, { password, ...given }: NewUserBody): Promise<User> {
  requireAdmin(actor);
  const hash = password && (await hashPassword(password));
  return transaction(async (tx) => {
    const user = await insertUser(tx, columnsOf(given));
    audit(tx, { actor, action: "user.created", details: { user_id: user.id, ...given } });
    if (hash) await setPasswordFor(tx, actor, user, hash);
    return toUser(user);
  });
}

export async function updateUser(actor: Actor, id: string, { password, ...fields }: UserChangesBody): Promise<User> {
  requireAdmin(actor);
  // The team's default budget holds for it too, so that much must be changeable.
  if (id === BUILT_IN_ADMIN.id && (password || Object.keys(fields).join() !== "monthly_budget")) {
    throw new AppError("conflict", "The built-in admin cannot be changed. To shut it out, unset HOLDPOINT_API_KEY.");
  }
  const hash = password && (await hashPassword(password));
  const user = await transaction(async (tx) => {
    await lockAccounts(tx);
    const changed = await applyChanges(tx, actor, await userById(tx, id), fields);
    if (hash) await setPasswordFor(tx, actor, changed, hash);
    return changed;
  });
  if (fields.disabled) await stopRunsOfUser(user.id, actor);
  else if (fields.role) await settleWaitingCalls({ userId: user.id });
  if (fields.role) await endWorkInLostWorkspaces(actor);
  if (fields.role || fields.name || fields.disabled !== undefined) await recountReviewers();
  return toUser(user);
}

async function applyChanges(
  tx: Tx,
  actor: Actor,
  before: UserRow,
  fields: Omit<UserChangesBody, "password">,
): Promise<UserRow> {
  const changes = changesBetween(toUser(before), fields);
  if (!changes) return before;
  const after = { ...before, ...columnsOf(fields) };
  await tx
    .update(users)
    .set({ ...columnsOf(fields), updatedAt: new Date() })
    .where(eq(users.id, before.id))
    .catch((error: unknown) => {
      throw isUniqueViolation(error) ? emailTaken(after.email) : error;
    });

  if (isActiveAdmin(before) && !isActiveAdmin(after)) {
    if (!(await hasHumanAdmin(tx))) {
      throw new AppError("conflict", `${before.name} is the last admin. Make someone else an admin first.`);
    }
    // Otherwise a departing admin could come back in through a link they made earlier.
    await tx.delete(invitations).where(eq(invitations.createdBy, before.id));
  }
  if (after.disabled) {
    await endLoginsOf(tx, before.id);
    await tx.delete(tokens).where(eq(tokens.userId, before.id));
  }
  if (changes.email && actor.id !== before.id) {
    await leaveNotice(tx, before.id, `${actor.name} changed your email from ${before.email} to ${after.email}.`);
  }
  notify(tx, "access");
  notify(tx, "account", before.id);
  if (changes.name) notify(tx, "sharing");
  audit(tx, { actor, action: "user.updated", details: { user_id: before.id, email: after.email, changes } });
  return after;
}

async function setPasswordFor(tx: Tx, actor: Actor, user: UserRow, hash: string): Promise<void> {
  await storePassword(tx, user, hash);
  if (actor.id !== user.id) await leaveNotice(tx, user.id, `${actor.name} set your password.`);
  audit(tx, { actor, action: "password.set", details: { user_id: user.id, email: user.email } });
}

function columnsOf<Fields extends { monthly_budget?: number | null }>({ monthly_budget, ...fields }: Fields) {
  return { ...fields, ...(monthly_budget !== undefined && { monthlyBudget: monthly_budget }) };
}

function isActiveAdmin({ role, disabled }: UserRow): boolean {
  return role === "admin" && !disabled;
}

function toUser({ id, name, email, role, disabled, monthlyBudget, createdAt }: UserRow): User {
  return {
    id,
    name,
    email,
    role,
    disabled,
    monthly_budget: monthlyBudget,
    built_in: id === BUILT_IN_ADMIN.id,
    created_at: createdAt.toISOString(),
  };
}
