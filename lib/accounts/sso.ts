import { eq } from "drizzle-orm";
import * as z from "zod";
import type { Queryable } from "@/db/client";
import { ssoProvider } from "@/db/schema/settings";
import type { Tx } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { config } from "@/lib/base/config";
import { codeOf, messageOf } from "@/lib/base/plain-error";
import { AppError } from "@/lib/protocol/errors";

export type SsoRow = typeof ssoProvider.$inferSelect;

export const SSO_PROVIDER = "sso";
const DISCOVERY_PATH = "/.well-known/openid-configuration";
export const PROVIDER_TIMEOUT_MS = 10_000;

export async function readSso(q: Queryable): Promise<SsoRow | null> {
  const [row] = await q.select().from(ssoProvider);
  return row ?? null;
}

export async function passwordLoginIsOn(q: Queryable): Promise<boolean> {
  return (await readSso(q))?.passwordLogin ?? true;
}

export async function reopenPasswordLogin(tx: Tx): Promise<void> {
  const reopened = await tx
    .update(ssoProvider)
    .set({ passwordLogin: true })
    .where(eq(ssoProvider.passwordLogin, false))
    .returning();
  if (reopened.length === 0) return;
  audit(tx, {
    actor: null,
    action: "sso.updated",
    details: { changes: { password_login: { from: false, to: true } } },
  });
}

export function redirectUri(): string {
  return `${config().HOLDPOINT_URL}/api/auth/callback/${SSO_PROVIDER}`;
}

/** Providers' consoles show the issuer with a closing slash, without one, or as the discovery address. */
export function bareIssuer(issuer: string): string {
  return issuer.replace(DISCOVERY_PATH, "").replace(/\/$/, "");
}

export function discoveryUrl(issuer: string): string {
  return bareIssuer(issuer) + DISCOVERY_PATH;
}

const discoverySchema = z.object({
  issuer: z.url(),
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  jwks_uri: z.url(),
  userinfo_endpoint: z.url().optional(),
});

/** Its errors are for the admin, who may have mistyped the issuer. */
export async function discover(issuer: string): Promise<z.infer<typeof discoverySchema>> {
  const url = discoveryUrl(issuer);
  const response = await fetch(url, { signal: AbortSignal.timeout(PROVIDER_TIMEOUT_MS) }).catch((error: unknown) => {
    throw new AppError("upstream", `${url} cannot be reached (${codeOf(error) ?? messageOf(error)}).`);
  });
  const { data } = discoverySchema.safeParse(await response.json().catch(() => null));
  if (data) return data;
  throw new AppError("validation", `issuer: ${url} is not an OpenID Connect configuration (status ${response.status})`);
}
