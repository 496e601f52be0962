import * as z from "zod";
import { roleSchema } from "./common";

const domainSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(253)
  .overwrite((domain) => domain.replace(/^@/, ""))
  .regex(z.regexes.domain, { error: "must be a domain such as example.com" });

const fields = {
  label: z.string().trim().min(1).max(60),
  issuer: z.url({ protocol: /^https?$/, error: "must be an address starting with https://" }).max(2000),
  client_id: z.string().trim().min(1, { error: "must not be empty" }).max(1000),
  allowed_domains: z
    .array(domainSchema)
    .max(100)
    .describe("When empty, only people who have an account or an invitation can sign in"),
  default_role: roleSchema.exclude(["admin"]),
  trust_unverified_emails: z.boolean(),
  password_login: z.boolean(),
};
const clientSecret = z.string().trim().min(1).max(4000).optional().describe("Leave out to keep the stored one");

export const DEFAULT_SSO_LABEL = "single sign-on";

const providerFields = z.strictObject({
  ...fields,
  label: fields.label.default(DEFAULT_SSO_LABEL),
  default_role: fields.default_role.default("member"),
  trust_unverified_emails: fields.trust_unverified_emails.default(false),
  password_login: fields.password_login.default(true),
});
export type SsoProvider = z.infer<typeof providerFields>;

export const ssoBody = providerFields.extend({ client_secret: clientSecret });
export type SsoBody = z.infer<typeof ssoBody>;

export const ssoChangesBody = z.strictObject({ ...fields, client_secret: clientSecret }).partial();
export type SsoChanges = z.infer<typeof ssoChangesBody>;

export const ssoSchema = z.object({ provider: providerFields.nullable(), redirect_uri: z.string() });
export type Sso = z.infer<typeof ssoSchema>;

/** What the sign-in page offers. */
export interface SignInOptions {
  password: boolean;
  sso: { label: string; url: string } | null;
}

/** Why a sign-on was turned away, by the code that comes back in the sign-in page's address. */
export const SSO_REFUSALS = {
  domain_not_allowed: "Your email address is not in a domain that may sign in here.",
  email_not_verified: "Your provider has not verified your email address.",
  email_not_found: "Your provider did not share your email address.",
  personal_account: "That is a personal Google account. Sign in with the one that your organisation manages.",
  no_account: "You have no account here. Ask an admin for an invitation.",
  account_disabled: "This account is disabled. Ask an admin to enable it.",
  access_denied: "The sign-in was cancelled or refused at your provider.",
  state_mismatch: "That sign-in took too long or began in another browser. Try again.",
  invalid_code: "The provider did not accept this server's client ID and secret. Tell an admin.",
  provider_unavailable: "The single sign-on provider cannot be reached. Try again, or tell an admin.",
} as const;
export type SsoRefusal = keyof typeof SSO_REFUSALS;

/** Only known sentences are shown, so a crafted link cannot put its own words on the sign-in page. */
export function describeSsoRefusal(code: string): string {
  return Object.hasOwn(SSO_REFUSALS, code)
    ? SSO_REFUSALS[code as SsoRefusal]
    : "Single sign-on failed. Try again; if it keeps failing, the server's log says why.";
}
