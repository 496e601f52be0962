import { appendFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const say = (text) => ({ content: [{ type: "text", text }] });
const record = (line) => appendFileSync(process.env.CALLS, `${line}\n`);

const tools = {
  hang: ({ signal }) => new Promise(() => signal.addEventListener("abort", () => record("cancelled"))),
  die: () => new Promise(() => process.stderr.write("out of disk\n", () => process.exit(1))),
  pid: () => say(String(process.pid)),
  "logs.read": () =>
    say(Array.from({ length: 5000 }, (_, n) => (n === 2500 ? "ERROR it broke" : `INFO step ${n}`)).join("\n")),
};

const server = new McpServer({ name: "unreliable", version: "1.0.0" });
for (const [name, run] of Object.entries(tools)) {
  server.registerTool(name, {}, (extra) => {
    record(name);
    return run(extra);
  });
}
await server.connect(new StdioServerTransport());
