import { boolean, integer } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, json, primaryId, text, time } from "@/db/columns";
import type { McpConnection, McpToolListing } from "@/lib/protocol/mcp";

export const mcpServers = holdpoint.table("mcp_servers", {
  id: primaryId(),
  name: text().notNull().unique(),
  connection: json<McpConnection>().notNull(),
  /** Each value is encrypted. */
  secrets: json<Record<string, string>>().notNull(),
  timeoutSeconds: integer().notNull(),
  enabled: boolean().notNull().default(true),
  /** Rises with each change by an admin, so that workers drop connections made before it. */
  revision: integer().notNull().default(1),
  /** From the last connection that worked, so that offering tools to a model never waits for a server. */
  tools: json<McpToolListing[]>().notNull(),
  problem: text(),
  checkedAt: time(),
  createdAt: createdAt(),
});
