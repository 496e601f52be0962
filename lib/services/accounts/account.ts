import { hashPassword, verifyPassword } from "better-auth/crypto";
import { and, desc, eq } from "drizzle-orm";
import { db } from "@/db/client";
import { accountNotices, users } from "@/db/schema/accounts";
import { transaction } from "@/db/transaction";
import { countAttempt } from "@/lib/accounts/login-attempts";
import { endLogin, loginTokenOf } from "@/lib/accounts/logins";
import { passwordHashOf, storePassword } from "@/lib/accounts/passwords";
import { userById } from "@/lib/accounts/users";
import { audit } from "@/lib/audit/audit";
import type { Actor } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import type { Account, AccountChanges, PasswordChangeBody } from "@/lib/protocol/users";
import { spentThisMonth } from "@/lib/providers/usage";
import { readSettings } from "@/lib/settings/settings";
import { bearerTokenOf } from "./authenticate";

export async function getAccount(actor: Actor): Promise<Account> {
  const [{ instructions, monthlyBudget }, settings, spent, hash, notices] = await Promise.all([
    userById(db(), actor.id),
    readSettings(db()),
    spentThisMonth(db(), actor.id),
    passwordHashOf(db(), actor.id),
    db()
      .select()
      .from(accountNotices)
      .where(eq(accountNotices.userId, actor.id))
      .orderBy(desc(accountNotices.createdAt)),
  ]);
  return {
    id: actor.id,
    name: actor.name,
    email: actor.email,
    role: actor.role,
    budget: { limit: monthlyBudget ?? settings.default_monthly_budget, spent },
    has_password: hash !== null,
    instructions,
    notices: notices.map(({ id, text, seen, createdAt }) => ({ id, text, seen, created_at: createdAt.toISOString() })),
  };
}

export async function updateAccount(actor: Actor, { instructions }: AccountChanges): Promise<Account> {
  if (instructions !== undefined) {
    await transaction(async (tx) => {
      await tx
        .update(users)
        .set({ instructions: instructions?.trim() || null })
        .where(eq(users.id, actor.id));
      // Admins read the log, and the text is the person's own.
      audit(tx, { actor, action: "user.instructions_changed" });
    });
  }
  return getAccount(actor);
}

export async function unseenNotices(actor: Actor): Promise<string[]> {
  const rows = await db()
    .select({ text: accountNotices.text })
    .from(accountNotices)
    .where(and(eq(accountNotices.userId, actor.id), eq(accountNotices.seen, false)))
    .orderBy(desc(accountNotices.createdAt));
  return rows.map(({ text }) => text);
}

/** Needs a browser login: otherwise a token that an admin made could dismiss the notice that it was made. */
export async function markNoticesSeen(actor: Actor, headers: Headers): Promise<void> {
  if (bearerTokenOf(headers) !== null) throw new AppError("forbidden", "Notices can be dismissed only in the browser.");
  await db().update(accountNotices).set({ seen: true }).where(eq(accountNotices.userId, actor.id));
}

export async function changePassword(actor: Actor, headers: Headers, body: PasswordChangeBody): Promise<void> {
  const current = await passwordHashOf(db(), actor.id);
  if (!current) throw new AppError("conflict", "This account has no password. An admin can set one.");
  await countAttempt(actor.email);
  if (!(await verifyPassword({ hash: current, password: body.current_password }))) {
    throw new AppError("forbidden", "That is not your current password.");
  }
  const hash = await hashPassword(body.password);
  await transaction(async (tx) => {
    await storePassword(tx, actor, hash, loginTokenOf(headers));
    audit(tx, { actor, action: "password.changed" });
  });
}

export async function signOut(actor: Actor, headers: Headers): Promise<void> {
  const token = loginTokenOf(headers);
  if (!token) return;
  await transaction(async (tx) => {
    await endLogin(tx, token);
    audit(tx, { actor, action: "login.ended" });
  });
}
