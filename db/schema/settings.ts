import { boolean } from "drizzle-orm/pg-core";
import { holdpoint, json, text } from "@/db/columns";
import type { Role } from "@/lib/protocol/common";
import type { Settings } from "@/lib/protocol/settings";

/** One row, holding only the settings that an admin has changed. */
export const settings = holdpoint.table("settings", {
  id: boolean().primaryKey().default(true),
  chosen: json<Partial<Settings>>().notNull(),
});

/** One row while single sign-on is set up, and none otherwise. */
export const ssoProvider = holdpoint.table("sso_provider", {
  id: boolean().primaryKey().default(true),
  label: text().notNull(),
  issuer: text().notNull(),
  clientId: text().notNull(),
  encryptedClientSecret: text().notNull(),
  allowedDomains: json<string[]>().notNull(),
  defaultRole: text().$type<Exclude<Role, "admin">>().notNull(),
  trustUnverifiedEmails: boolean().notNull(),
  passwordLogin: boolean().notNull(),
});
