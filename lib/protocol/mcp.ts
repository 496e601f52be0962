import { z } from "zod";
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

export const newMcpServerBody = z.object({
  name: nameSchema,
  connection: connectionSchema,
  secrets: secretsSchema.default({}),
  timeout_seconds: timeoutSchema.default(120),
});
export type NewMcpServer = z.infer<typeof newMcpServerBody>;

/** The name cannot change: rules refer to it. */
export const mcpServerChangesBody = z.strictObject({
  connection: connectionSchema.optional(),
  secrets: secretsSchema.optional(),
  timeout_seconds: timeoutSchema.optional(),
  enabled: z.boolean().optional(),
});
export type McpServerChanges = z.infer<typeof mcpServerChangesBody>;

export const mcpServerSchema = z.object({
  id: idSchema,
  name: z.string(),
  connection: connectionSchema,
  secret_names: z.array(z.string()),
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

/** A tool as its server describes it. */
export interface McpToolListing {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}
