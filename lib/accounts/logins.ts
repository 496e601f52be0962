import { createHmac } from "node:crypto";
import { getSessionCookie } from "better-auth/cookies";
import { and, eq, gt, isNull, ne, sql } from "drizzle-orm";
import { db } from "@/db/client";
import { notify } from "@/db/notifications";
import { logins, users } from "@/db/schema/accounts";
import { devices } from "@/db/schema/devices";
import type { Tx } from "@/db/transaction";
import { sameSecret } from "@/lib/base/digest";
import { deriveKey } from "@/lib/base/secrets";
import type { Actor } from "@/lib/protocol/common";
import { actorColumns } from "./users";

export const COOKIE_PREFIX = "holdpoint";

export function cookieSecret(): string {
  return deriveKey("login cookies").toString("hex");
}

/** The token in a login cookie that this server signed. */
export function loginTokenOf(headers: Headers): string | null {
  const [token, signature] = getSessionCookie(headers, { cookiePrefix: COOKIE_PREFIX })?.split(".") ?? [];
  if (!token || !signature) return null;
  return sameSecret(signature, createHmac("sha256", cookieSecret()).update(token).digest("base64")) ? token : null;
}

/** better-auth's own lookup takes two queries and hides a database outage, which must not read as "signed out". */
export async function actorOfLogin(token: string): Promise<Actor | null> {
  const [actor] = await db()
    .select(actorColumns)
    .from(logins)
    .innerJoin(users, eq(users.id, logins.userId))
    .where(and(eq(logins.token, token), gt(logins.expiresAt, sql`now()`), eq(users.disabled, false)));
  return actor ?? null;
}

/** The browser's notifications end with it. */
export async function endLogin(tx: Tx, token: string): Promise<void> {
  const [login] = await tx.select({ id: logins.id }).from(logins).where(eq(logins.token, token)).for("update");
  if (!login) return;
  await tx.delete(devices).where(eq(devices.loginId, login.id));
  await tx.delete(logins).where(eq(logins.id, login.id));
  notify(tx, "access");
}

export async function endLoginsOf(tx: Tx, userId: string, keptToken: string | null = null): Promise<void> {
  await tx.delete(logins).where(and(eq(logins.userId, userId), keptToken ? ne(logins.token, keptToken) : undefined));
  await tx.delete(devices).where(and(eq(devices.userId, userId), isNull(devices.loginId)));
  notify(tx, "access");
}
