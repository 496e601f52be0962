import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import * as z from "zod";
import { PlainError } from "@/lib/base/plain-error";
import type { McpToolListing } from "@/lib/protocol/mcp";

const MAX_TOOLS = 500;

/** Looser than the SDK's, by which one tool with an odd schema would cost the server all its tools. */
const pageSchema = z.object({
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string().catch(""),
      inputSchema: z.record(z.string(), z.unknown()).catch({}),
      execution: z.object({ taskSupport: z.string() }).optional().catch(undefined),
    }),
  ),
  nextCursor: z.string().nullish(),
});

/** Sorted by name. */
export async function listTools(client: Client, signal: AbortSignal): Promise<McpToolListing[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools = new Map<string, McpToolListing>();
  let cursor: string | undefined;
  do {
    const page = await client.request({ method: "tools/list", params: { cursor } }, pageSchema, { signal });
    for (const { execution, ...tool } of page.tools)
      if (execution?.taskSupport !== "required") tools.set(tool.name, tool);
    if (tools.size > MAX_TOOLS) throw new PlainError(`It lists more than ${MAX_TOOLS} tools.`);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return [...tools.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** For a server's own words, which a model would otherwise take to end in mid-sentence. */
export function firstPart(text: string, limit: number): string {
  return (text.length > limit ? `${text.slice(0, limit)}… [The rest is left out.]` : text).toWellFormed();
}
