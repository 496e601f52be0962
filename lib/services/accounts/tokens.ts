import { and, desc, eq } from "drizzle-orm";
import { db } from "@/db/client";
import { notify } from "@/db/notifications";
import { olderThan, pageOf } from "@/db/paging";
import { tokens, users } from "@/db/schema/accounts";
import { transaction } from "@/db/transaction";
import { leaveNotice } from "@/lib/accounts/notices";
import { issueToken, type TokenRow } from "@/lib/accounts/tokens";
import { BUILT_IN_ADMIN, lockAccounts, userById } from "@/lib/accounts/users";
import { audit } from "@/lib/audit/audit";
import type { Actor } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import type { IssuedToken, NewTokenBody, Token, TokenPage, TokensQuery } from "@/lib/protocol/users";
import { requireAdmin } from "@/lib/services/roles";

export async function listTokens(actor: Actor, { user_id = actor.id, limit, cursor }: TokensQuery): Promise<TokenPage> {
  if (user_id !== actor.id) requireAdmin(actor);
  const found = await db()
    .select({ token: tokens, creatorName: users.name })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.createdBy))
    .where(and(eq(tokens.userId, user_id), olderThan(cursor, tokens.createdAt, tokens.id)))
    .orderBy(desc(tokens.createdAt), desc(tokens.id))
    .limit(limit + 1);
  const listed = found.map(({ token, creatorName }) => toToken(token, creatorName));
  const { rows, next_cursor } = pageOf(listed, limit, (token) => new Date(token.created_at));
  return { tokens: rows, next_cursor };
}

function expiryOf({ until }: Actor, wanted?: string | null): Date | undefined {
  if (!wanted) return until;
  const time = new Date(wanted);
  if (time <= new Date()) throw new AppError("validation", "expires_at: must be in the future");
  if (time.getUTCFullYear() > 9999) throw new AppError("validation", "expires_at: must be before the year 10000");
  // Or a token could make itself a successor, and never expire.
  if (until && time > until)
    throw new AppError(
      "validation",
      `expires_at: must be no later than ${until.toISOString()}, when your own token expires`,
    );
  return time;
}

export async function createToken(
  actor: Actor,
  { name, user_id = actor.id, expires_at }: NewTokenBody,
): Promise<IssuedToken> {
  const forAnother = user_id !== actor.id;
  if (forAnother) requireAdmin(actor);
  if (forAnother && user_id === BUILT_IN_ADMIN.id) {
    throw new AppError("forbidden", "Only the built-in admin can make tokens for itself.");
  }
  const expiresAt = expiryOf(actor, expires_at);
  return transaction(async (tx) => {
    // Without the lock, a token made while its owner is being disabled would survive.
    await lockAccounts(tx);
    const owner = await userById(tx, user_id);
    if (owner.disabled) throw new AppError("conflict", `${owner.name} is disabled.`);
    const { token, ...row } = await issueToken(tx, { userId: owner.id, name, createdBy: actor.id, expiresAt });
    if (forAnother) await leaveNotice(tx, owner.id, `${actor.name} made a token that acts as you, named “${name}”.`);
    audit(tx, {
      actor,
      action: "token.created",
      details: {
        token_id: row.id,
        name,
        user_id,
        email: owner.email,
        ...(expiresAt && { expires_at: expiresAt.toISOString() }),
      },
    });
    return { ...toToken(row, actor.name), token };
  });
}

export function revokeToken(actor: Actor, id: string): Promise<void> {
  return transaction(async (tx) => {
    const mayRevoke = actor.role === "admin" ? undefined : eq(tokens.userId, actor.id);
    const [row] = await tx
      .delete(tokens)
      .where(and(eq(tokens.id, id), mayRevoke))
      .returning();
    if (!row) throw notFound("token");
    notify(tx, "access");
    audit(tx, { actor, action: "token.revoked", details: { token_id: row.id, name: row.name, user_id: row.userId } });
  });
}

function toToken(row: TokenRow, creatorName: string): Token {
  return {
    id: row.id,
    name: row.name,
    user_id: row.userId,
    created_by: { id: row.createdBy, name: creatorName },
    created_at: row.createdAt.toISOString(),
    last_used_at: row.lastUsedAt?.toISOString() ?? null,
    expires_at: row.expiresAt?.toISOString() ?? null,
  };
}
