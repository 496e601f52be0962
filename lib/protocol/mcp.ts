import * as z from "zod";
import { filledText, idSchema, nextCursorSchema, timeSchema, withoutNul } from "./common";

const word = withoutNul.max(16_384);

/** No double underscore, so that `mcp__SERVER__TOOL` splits one way only. */
const nameSchema = z
  .string()
  .max(24)
  .regex(/^[a-z0-9]+(?:[-_][a-z0-9]+)*$/, { error: "use lower-case letters and digits, joined by single - or _" });

const connectionSchema = z.discriminatedUnion("transport", [
  z.object({
    transport: z.literal("stdio"),
    command: filledText.pipe(word),
    args: z.array(word).max(100).default([]),
  }),
  z.object({
    transport: z.literal("http"),
    url: z
      .url({ protocol: /^https?$/, error: "must start with http:// or https://" })
      .max(2048)
      .refine((url) => !/^https?:\/\/[^/?#]*@/i.test(url), { error: "put credentials in a header, not the address" }),
  }),
]);
export type McpConnection = z.infer<typeof connectionSchema>;

const secretsSchema = z
  .record(
    z.string().regex(/^[A-Za-z_][\w-]{0,127}$/, { error: "a name is letters, digits, - and _" }),
    word.regex(/^[^\r\n]*$/, { error: "must be one line" }),
  )
  .describe("Environment variables of a stdio server, or request headers of an HTTP one. Never shown again.");

const timeoutSchema = z.number().int().min(1).max(3600);

const oauthSchema = z
  .strictObject({
    client_id: filledText.pipe(word).optional().describe("Leave out for Holdpoint to register itself"),
    client_secret: filledText.pipe(word).optional().describe("Leave out to keep the stored one"),
    scope: filledText.pipe(word).optional().describe("Leave out for what the server asks for"),
  })
  .refine((given) => given.client_id || !given.client_secret, { error: "a client_secret needs its client_id" })
  .nullable()
  .describe("Set for each person to sign in as themselves");
export type McpOAuth = z.infer<typeof oauthSchema>;

const chosenToolsSchema = z
  .array(withoutNul.max(64))
  .max(1000)
  .nullable()
  .describe("The tools to offer, by their final names. Null offers all, later ones included");

export const newMcpServerBody = z.object({
  name: nameSchema,
  connection: connectionSchema,
  secrets: secretsSchema.default({}),
  oauth: oauthSchema.default(null),
  chosen_tools: chosenToolsSchema.default(null),
  timeout_seconds: timeoutSchema.default(120),
});
export type NewMcpServer = z.infer<typeof newMcpServerBody>;

/** The name cannot change: rules refer to it. */
export const mcpServerChangesBody = z.strictObject({
  connection: connectionSchema.optional(),
  secrets: secretsSchema.optional(),
  oauth: oauthSchema.optional(),
  chosen_tools: chosenToolsSchema.optional(),
  timeout_seconds: timeoutSchema.optional(),
  enabled: z.boolean().optional(),
});
export type McpServerChanges = z.infer<typeof mcpServerChangesBody>;

export const mcpServerSchema = z.object({
  id: idSchema,
  name: z.string(),
  connection: connectionSchema,
  secret_names: z.array(z.string()),
  oauth: z
    .object({
      client_id: z.string().nullable(),
      has_client_secret: z.boolean(),
      scope: z.string().nullable(),
      redirect_uri: z.string(),
      signed_in: z.boolean().describe("Whether the caller is. The tools and the problem are those of that sign-in"),
    })
    .nullable(),
  chosen_tools: chosenToolsSchema,
  timeout_seconds: z.number(),
  enabled: z.boolean(),
  problem: z.string().nullable().describe("Why the last attempt to connect failed."),
  checked_at: timeSchema.nullable(),
  tools: z.array(z.object({ name: z.string(), description: z.string() })),
  created_at: timeSchema,
});
export type McpServer = z.infer<typeof mcpServerSchema>;

export const mcpServerListSchema = z.object({ servers: z.array(mcpServerSchema), next_cursor: nextCursorSchema });
export type McpServerList = z.infer<typeof mcpServerListSchema>;

const mcpSignInSchema = z.object({
  id: idSchema,
  name: z.string(),
  host: z.string(),
  signed_in_at: timeSchema.nullable(),
  problem: z.string().nullable(),
});
export type McpSignIn = z.infer<typeof mcpSignInSchema>;

export const mcpSignInListSchema = z.object({ servers: z.array(mcpSignInSchema) });
export type McpSignInList = z.infer<typeof mcpSignInListSchema>;

export const mcpSignInBody = z.object({ next: z.string().max(2000).optional().describe("The page to come back to") });
export const mcpSignInPageSchema = z.object({
  url: z.string().describe("To open in a browser that is signed in to Holdpoint"),
});

/** A tool as its server describes it. */
export interface McpToolListing {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}
