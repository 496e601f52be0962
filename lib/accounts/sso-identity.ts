import { decodeJwt } from "jose";
import * as z from "zod";
import type { SsoRefusal } from "@/lib/protocol/sso";
import { discover, PROVIDER_TIMEOUT_MS, type SsoRow } from "./sso";

/** What a provider says of a person. */
export type Claims = Record<string, unknown>;

const GOOGLE = "https://accounts.google.com";

/** Cognito and Entra ID have sent their booleans as text. */
const isTrue = (claim: unknown): boolean => claim === true || claim === "true" || claim === "1";

/** Entra ID never sends `email_verified`. Its `xms_edov` says that the person's tenant owns the address's domain. */
const verificationIn = (claims: Claims): unknown => claims.email_verified ?? claims.xms_edov;

export const isVerified = (claims: Claims): boolean => isTrue(verificationIn(claims));

/** The ID token, which has been checked by now, may leave things to userinfo: Okta's has no `email_verified`. */
export async function readClaims(
  issuer: string,
  { idToken, accessToken }: { idToken?: string; accessToken?: string },
): Promise<Claims> {
  const token: Claims = idToken ? decodeJwt(idToken) : {};
  if (token.email && verificationIn(token) !== undefined) return token;
  const info = await askUserInfo(issuer, accessToken);
  if (token.sub && info.sub !== token.sub) return token;
  // A verification is about the address that it came with.
  return { ...token, email_verified: undefined, xms_edov: undefined, ...info };
}

async function askUserInfo(issuer: string, accessToken: string | undefined): Promise<Claims> {
  const { userinfo_endpoint } = await discover(issuer);
  if (!userinfo_endpoint) return {};
  const response = await fetch(userinfo_endpoint, {
    headers: { authorization: `Bearer ${accessToken}` },
    signal: AbortSignal.timeout(PROVIDER_TIMEOUT_MS),
  });
  const body: unknown = await response.json().catch(() => null);
  return z.looseObject({ sub: z.string(), email: z.string() }).safeParse(body).data ?? {};
}

/** Why this identity may not sign in, or null if it may. One that `isExpected` has an account or an invitation. */
export function refusalOf(
  sso: Pick<SsoRow, "issuer" | "allowedDomains" | "trustUnverifiedEmails">,
  claims: Claims,
  isExpected: boolean,
): SsoRefusal | null {
  const email = z.email().safeParse(claims.email).data?.toLowerCase();
  if (!email) return "email_not_found";
  if (!isVerified(claims) && !sso.trustUnverifiedEmails) return "email_not_verified";
  // Anyone who once had a mailbox can make a Google account of its address, and keeps that after leaving the company.
  if (sso.issuer === GOOGLE && !claims.hd && !email.endsWith("@gmail.com")) return "personal_account";
  if (sso.allowedDomains.length === 0) return isExpected ? null : "no_account";
  const domains = [email.replace(/.*@/, ""), ...(claims.hd ? [String(claims.hd).toLowerCase()] : [])];
  return domains.every((domain) => sso.allowedDomains.includes(domain)) ? null : "domain_not_allowed";
}
