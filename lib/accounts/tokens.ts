import { randomBytes } from "node:crypto";
import { and, eq, sql } from "drizzle-orm";
import { db, onlyRow, type Queryable } from "@/db/client";
import { prebuilt } from "@/db/prebuilt";
import { tokens, users } from "@/db/schema/accounts";
import { config } from "@/lib/base/config";
import { sameSecret, sha256 } from "@/lib/base/digest";
import type { Actor } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import { actorColumns, BUILT_IN_ADMIN } from "./users";

export type TokenRow = typeof tokens.$inferSelect;

/** "Last used" is this coarse so that a busy script does not write on every request. */
const LAST_USED_STEP_MS = 60_000;

/** Only the hash is stored, so this is the one chance to read the token. */
export async function issueToken(
  q: Queryable,
  fields: Pick<TokenRow, "userId" | "name" | "createdBy"> & { expiresAt?: Date },
): Promise<TokenRow & { token: string }> {
  const token = `hp_${randomBytes(32).toString("base64url")}`;
  const row = onlyRow(
    await q
      .insert(tokens)
      .values({ ...fields, hash: sha256(token) })
      .returning(),
  );
  return { ...row, token };
}

const readToken = prebuilt((q) =>
  q
    .select({ actor: actorColumns, id: tokens.id, lastUsedAt: tokens.lastUsedAt, until: tokens.expiresAt })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.userId))
    .where(and(eq(tokens.hash, sql.placeholder("hash")), eq(users.disabled, false))),
);

export async function actorOfToken(token: string): Promise<Actor | null> {
  const apiKey = config().HOLDPOINT_API_KEY;
  if (apiKey && sameSecret(token, apiKey)) return builtInAdmin();

  const [found] = await readToken(db(), { hash: sha256(token) });
  if (!found || (found.actor.id === BUILT_IN_ADMIN.id && !apiKey)) return null;
  if (found.until && found.until <= new Date())
    throw new AppError("unauthorized", `That token expired at ${found.until.toISOString()}.`);
  if (Date.now() - (found.lastUsedAt?.getTime() ?? 0) > LAST_USED_STEP_MS) {
    await db().update(tokens).set({ lastUsedAt: new Date() }).where(eq(tokens.id, found.id));
  }
  return found.until ? { ...found.actor, until: found.until } : found.actor;
}

const readBuiltInAdmin = prebuilt((q) => q.select({ id: users.id }).from(users).where(eq(users.id, BUILT_IN_ADMIN.id)));

async function builtInAdmin(): Promise<Actor> {
  const [exists] = await readBuiltInAdmin(db());
  if (!exists) await db().insert(users).values(BUILT_IN_ADMIN).onConflictDoNothing();
  return BUILT_IN_ADMIN;
}
