import * as z from "zod";
import { idSchema, nextCursorSchema, timeSchema, withoutNul } from "./common";
import { reviewersSchema } from "./rules";
import { membersSchema, problemOfVariableName } from "./workspaces";

const MAX_ENTRIES = 50;

/** Of an `sql` call. Parsing holds the event loop for as long as it takes. */
export const MAX_QUERY_BYTES = 64 * 1024;

const connectionKindSchema = z.enum(["http", "postgres", "tcp"]);
export type ConnectionKind = z.infer<typeof connectionKindSchema>;

/** It is a word of rule patterns, and in capitals the start of a variable's name. */
const CONNECTION_NAME = /^[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*$/;

const name = z
  .string()
  .trim()
  .max(40)
  .regex(CONNECTION_NAME, { error: "use lower-case letters and digits, joined by single - or _, with a letter first" });

const isFew = (entries: object): boolean => Object.keys(entries).length <= MAX_ENTRIES;
const TOO_MANY = { error: `at most ${MAX_ENTRIES}` };

/** These frame a request, so Holdpoint sets them. */
const FRAMING_HEADER = /^(host|content-length|transfer-encoding|connection|upgrade|expect)$/i;

const headers = z
  .record(
    z.string(),
    z
      .string()
      .trim()
      .max(16_384)
      .regex(/^[\t\x20-\x7e]+$/, { error: "must be one line of ASCII text" }),
  )
  .refine(isFew, TOO_MANY)
  .superRefine((given, context) => {
    for (const key of Object.keys(given)) {
      const refuse = (message: string): void =>
        context.addIssue({ code: "custom", path: [key.slice(0, 100)], message });
      if (!/^[A-Za-z][\w-]{0,99}$/.test(key)) refuse("a header's name has letters, digits, - and _");
      else if (FRAMING_HEADER.test(key)) refuse("Holdpoint sets this header itself");
    }
  })
  .describe("http: added to each request. Never shown again.");

const login = z
  .object({
    username: withoutNul.max(1024).regex(/^[^:]*$/, { error: "must not hold a colon" }),
    password: withoutNul.max(16_384),
  })
  .refine(({ username, password }) => username + password !== "", { error: "must not be empty" })
  .describe("http: added to each request, as basic authentication. Never shown again.");

const variables = z
  .union([z.array(z.string()), z.record(z.string(), withoutNul.max(16_384))])
  .refine(isFew, TOO_MANY)
  .superRefine((given, context) => {
    for (const key of Array.isArray(given) ? given : Object.keys(given)) {
      const message = problemOfVariableName(key);
      if (message) context.addIssue({ code: "custom", path: [key.slice(0, 100)], message });
    }
  })
  .describe("http: a list of names that get a placeholder. tcp: names with their values, never shown again.");

/** What is added to the requests of an `http` connection. */
export const credentialBody = z.object({ headers: headers.optional(), login: login.nullish() });
export type Credential = z.infer<typeof credentialBody>;

export const connectionChangesBody = credentialBody
  .extend({
    name,
    kind: connectionKindSchema,
    url: withoutNul.trim().min(1, { error: "must not be empty" }).max(2048),
    description: z.string().trim().max(1000).nullable().describe("Told to the model."),
    members: membersSchema,
    variables,
    personal: z.boolean().describe("http: each person saves a credential of their own."),
    reviewers: reviewersSchema.describe("How many people, other than its owner, must agree to a write."),
    trial: z.boolean().describe("postgres: try a write and roll it back, to count its rows for the card."),
  })
  .partial();
export type ConnectionChanges = z.infer<typeof connectionChangesBody>;

export const newConnectionBody = connectionChangesBody.required({ name: true, kind: true, url: true });
export type NewConnection = z.infer<typeof newConnectionBody>;

export const connectionSchema = z.object({
  id: idSchema,
  name: z.string(),
  kind: connectionKindSchema,
  url: z.string().describe("Without any password."),
  description: z.string(),
  personal: z.boolean(),
  reviewers: reviewersSchema,
  trial: z.boolean(),
  variable_names: z.array(z.string()),
  header_names: z.array(z.string()).describe("For a personal connection, those of your own credential."),
  has_credential: z.boolean().describe("For a personal connection, whether you have saved yours."),
  members: membersSchema.optional().describe("Shown to admins."),
  created_at: timeSchema,
});
export type ConnectionInfo = z.infer<typeof connectionSchema>;

export const connectionListSchema = z.object({ connections: z.array(connectionSchema), next_cursor: nextCursorSchema });
export type ConnectionList = z.infer<typeof connectionListSchema>;

export const connectionTestSchema = z.object({
  ok: z.boolean(),
  message: z.string().describe("What answered, or why nothing did."),
  warnings: z.array(z.string()),
});
export type ConnectionTest = z.infer<typeof connectionTestSchema>;
