import * as z from "zod";
import {
  dollars,
  idSchema,
  instructionsSchema,
  nextCursorSchema,
  pageQuery,
  personSchema,
  roleSchema,
  timeSchema,
} from "./common";
import { budgetSchema } from "./cost";

export const PASSWORD_LENGTH = { min: 8, max: 128 } as const;

const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .pipe(z.email({ error: "must be an email address" }));
const nameSchema = z.string().trim().min(1, { error: "must not be empty" }).max(200);
const passwordSchema = z
  .string()
  .min(PASSWORD_LENGTH.min, { error: `must be ${PASSWORD_LENGTH.min} characters or more` })
  .max(PASSWORD_LENGTH.max, { error: `must be ${PASSWORD_LENGTH.max} characters or fewer` });
const givenPassword = z.string().max(PASSWORD_LENGTH.max);

const actorSchema = personSchema.extend({ email: z.string(), role: roleSchema });

export const userSchema = actorSchema.extend({
  disabled: z.boolean(),
  monthly_budget: dollars.nullable().describe("Null follows the team's default"),
  built_in: z.boolean().describe("True for the account behind HOLDPOINT_API_KEY"),
  created_at: timeSchema,
});
export type User = z.infer<typeof userSchema>;

export const userPageSchema = z.object({ users: z.array(userSchema), next_cursor: nextCursorSchema });
export type UserPage = z.infer<typeof userPageSchema>;

export const usersQuery = pageQuery.extend({ q: z.string().max(200).optional().describe("Text in the name or email") });
export type UsersQuery = z.infer<typeof usersQuery>;

const userFields = z.strictObject({
  email: emailSchema,
  name: nameSchema,
  role: roleSchema,
  password: passwordSchema.optional(),
  disabled: z.boolean().optional(),
  monthly_budget: dollars.nullable().optional(),
});
export const newUserBody = userFields.extend({ role: roleSchema.default("member") });
export type NewUserBody = z.infer<typeof newUserBody>;

export const userChangesBody = userFields.partial();
export type UserChangesBody = z.infer<typeof userChangesBody>;

const tokenSchema = z.object({
  id: idSchema,
  name: z.string(),
  user_id: idSchema,
  created_by: personSchema,
  created_at: timeSchema,
  last_used_at: timeSchema.nullable(),
  expires_at: timeSchema.nullable(),
});
export type Token = z.infer<typeof tokenSchema>;

export const issuedTokenSchema = tokenSchema.extend({ token: z.string().describe("Shown only this once") });
export type IssuedToken = z.infer<typeof issuedTokenSchema>;

export const tokenPageSchema = z.object({ tokens: z.array(tokenSchema), next_cursor: nextCursorSchema });
export type TokenPage = z.infer<typeof tokenPageSchema>;

const otherUser = idSchema.toLowerCase().optional().describe("Only an admin may name another user");
export const tokensQuery = pageQuery.extend({ user_id: otherUser });
export type TokensQuery = z.infer<typeof tokensQuery>;

export const newTokenBody = z.strictObject({
  name: nameSchema,
  user_id: otherUser,
  expires_at: z.iso
    .datetime({ offset: true, error: "must be a time such as 2030-01-31T12:00:00Z" })
    .nullish()
    .describe("Without it, the token lasts as long as the one that asks for it, or for ever"),
});
export type NewTokenBody = z.infer<typeof newTokenBody>;

const invitationSchema = z.object({
  id: idSchema,
  email: z.string(),
  role: roleSchema,
  created_at: timeSchema,
  expires_at: timeSchema,
});
export type Invitation = z.infer<typeof invitationSchema>;

export const issuedInvitationSchema = invitationSchema.extend({ url: z.string().describe("Shown only this once") });
export type IssuedInvitation = z.infer<typeof issuedInvitationSchema>;

export const invitationPageSchema = z.object({ invitations: z.array(invitationSchema), next_cursor: nextCursorSchema });
export type InvitationPage = z.infer<typeof invitationPageSchema>;

export const newInvitationBody = newUserBody.pick({ email: true, role: true });
export type NewInvitationBody = z.infer<typeof newInvitationBody>;

export const accountSchema = actorSchema.extend({
  budget: budgetSchema,
  has_password: z.boolean(),
  instructions: z.string().nullable(),
  notices: z.array(z.object({ id: idSchema, text: z.string(), seen: z.boolean(), created_at: timeSchema })),
});
export type Account = z.infer<typeof accountSchema>;

export const accountChangesBody = z.strictObject({
  instructions: instructionsSchema.optional().describe("The model reads them in each of your sessions."),
});
export type AccountChanges = z.infer<typeof accountChangesBody>;

export const colleaguesSchema = z.object({
  people: z.array(actorSchema.omit({ role: true })),
  next_cursor: nextCursorSchema,
});
export type Colleagues = z.infer<typeof colleaguesSchema>;

export const passwordChangeBody = z.object({ current_password: givenPassword, password: passwordSchema });
export type PasswordChangeBody = z.infer<typeof passwordChangeBody>;

export const signInBody = z.object({ email: emailSchema, password: givenPassword });
export type SignInBody = z.infer<typeof signInBody>;

const codeSchema = z.string().trim().max(200);

export const setupBody = z.object({
  code: codeSchema,
  name: nameSchema,
  email: emailSchema,
  password: passwordSchema,
  pack: z.literal("package-registries").optional(),
});
export type SetupBody = z.infer<typeof setupBody>;

export const acceptanceBody = z.object({ code: codeSchema, name: nameSchema, password: passwordSchema.optional() });
export type AcceptanceBody = z.infer<typeof acceptanceBody>;
