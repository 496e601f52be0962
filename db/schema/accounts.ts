import { boolean, index, integer, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, money, primaryId, text, time } from "@/db/columns";
import type { Role } from "@/lib/protocol/common";

/** People are disabled, never deleted, so their names stay on what they did. */
export const users = holdpoint.table("users", {
  id: primaryId(),
  name: text().notNull(),
  /** Always lower case. */
  email: text().notNull().unique(),
  role: text().$type<Role>().notNull().default("member"),
  disabled: boolean().notNull().default(false),
  emailVerified: boolean().notNull().default(false),
  image: text(),
  /** For the model, in all of this person's sessions. */
  instructions: text(),
  /** Null follows the team's default. */
  monthlyBudget: money(),
  createdAt: createdAt(),
  updatedAt: createdAt(),
});

const owner = () =>
  uuid()
    .notNull()
    .references(() => users.id, { onDelete: "cascade" });

/** A signed-in browser: better-auth's `session`. */
export const logins = holdpoint.table(
  "logins",
  {
    id: primaryId(),
    userId: owner(),
    token: text().notNull().unique(),
    ipAddress: text(),
    userAgent: text(),
    expiresAt: time().notNull(),
    createdAt: createdAt(),
    updatedAt: createdAt(),
  },
  (table) => [index().on(table.userId)],
);

/** A way to sign in, by password or through a provider: better-auth's `account`. */
export const credentials = holdpoint.table(
  "credentials",
  {
    id: primaryId(),
    userId: owner(),
    providerId: text().notNull(),
    accountId: text().notNull(),
    password: text(),
    accessToken: text(),
    refreshToken: text(),
    idToken: text(),
    scope: text(),
    accessTokenExpiresAt: time(),
    refreshTokenExpiresAt: time(),
    createdAt: createdAt(),
    updatedAt: createdAt(),
  },
  (table) => [index().on(table.userId), uniqueIndex().on(table.providerId, table.accountId)],
);

/** The state of a single sign-on in progress: better-auth's `verification`. */
export const verifications = holdpoint.table(
  "verifications",
  {
    id: primaryId(),
    identifier: text().notNull(),
    value: text().notNull(),
    expiresAt: time().notNull(),
    createdAt: createdAt(),
    updatedAt: createdAt(),
  },
  (table) => [index().on(table.identifier)],
);

export const tokens = holdpoint.table(
  "tokens",
  {
    id: primaryId(),
    userId: owner(),
    name: text().notNull(),
    hash: text().notNull().unique(),
    createdBy: owner(),
    lastUsedAt: time(),
    expiresAt: time(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.userId)],
);

export const invitations = holdpoint.table("invitations", {
  id: primaryId(),
  hash: text().notNull().unique(),
  email: text().notNull().unique(),
  role: text().$type<Role>().notNull(),
  createdBy: owner(),
  expiresAt: time().notNull(),
  createdAt: createdAt(),
});

/** Tells a person that someone else made a way into their account. */
export const accountNotices = holdpoint.table(
  "account_notices",
  {
    id: primaryId(),
    userId: owner(),
    text: text().notNull(),
    seen: boolean().notNull().default(false),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.userId)],
);

export const loginAttempts = holdpoint.table("login_attempts", {
  email: text().primaryKey(),
  count: integer().notNull(),
  resetsAt: time().notNull(),
});
