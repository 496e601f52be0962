import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const tools = [
  { name: "find", inputSchema: { type: "object", properties: { key: { type: "string", pattern: "[A-Z]+-\\d+" } } } },
  { name: "reply", inputSchema: {} },
  { name: "unlock", inputSchema: { type: "object" } },
];

const server = new Server(
  { name: "changing", version: "1.0.0" },
  {
    capabilities: { tools: { listChanged: true } },
    instructions: `Find before you reply.\n\n# Mode\n${"Be brief. ".repeat(500)}`,
  },
);
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  if (params.name === "unlock") {
    tools.push({ name: "unlocked", inputSchema: { type: "object" } });
    await server.sendToolListChanged();
  }
  return { content: [], ...params.arguments };
});
await server.connect(new StdioServerTransport());
