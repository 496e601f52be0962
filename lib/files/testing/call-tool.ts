import { CancelToken } from "@/lib/base/cancel";
import type { Workspace } from "@/lib/files/workspace";
import type { PolicyContext } from "@/lib/policy/types";
import type { Tool, ToolContext, ToolResult } from "@/lib/tools/tool";

/** Each deny is written like "read .env". */
export function policyDenying(...denies: string[]): PolicyContext {
  const rules = denies.map((deny) => {
    const [tool = "", pattern = ""] = deny.split(" ");
    return { action: "deny", tool, pattern, exact: false, scope: "team" } as const;
  });
  return {
    rules,
    mode: "default",
    recentCalls: [],
    sandboxed: true,
    role: "member",
    membersMayAllowHosts: false,
    workspaceRoots: ["/workspace"],
    now: new Date(),
  };
}

/** Runs a tool that needs only a workspace, with the part of the context that such tools use. */
export function callTool(
  tool: Tool,
  args: object,
  workspace: Workspace,
  context: Partial<ToolContext> = {},
): Promise<ToolResult> {
  const defaults = { workspace, policy: policyDenying(), approvedBase: null, canSeeImages: true };
  return tool.run(tool.schema.parse(args), { ...defaults, cancel: new CancelToken(), ...context } as ToolContext);
}
