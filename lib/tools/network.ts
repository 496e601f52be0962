import * as z from "zod";
import { lockSession, updateSession } from "@/lib/runs/sessions";
import { defineTool } from "./tool";

/** Never offered to the model. Holdpoint raises it for a host that was refused, so that it passes the same gate. */
export const networkTool = defineTool({
  name: "network",
  description: "Let the next command reach a host.",
  schema: z.object({ host: z.string().min(1).max(253) }),
  async run({ host }, context) {
    await context.write(async (tx) => {
      const session = await lockSession(tx, context.sessionId);
      await updateSession(tx, session, { grantedHosts: [...new Set([...session.grantedHosts, host])] });
    });
    return { output: `Your next command may reach ${host}. Try again.` };
  },
});
