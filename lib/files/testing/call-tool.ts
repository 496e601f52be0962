import { CancelToken } from "@/lib/base/cancel";
import type { Workspace } from "@/lib/files/workspace";
import { contextWith } from "@/lib/policy/testing/judging";
import type { Tool, ToolContext, ToolResult } from "@/lib/tools/tool";

/** Runs a tool that needs only a workspace, with the part of the context that such tools use. */
export function callTool(
  tool: Tool,
  args: object,
  workspace: Workspace,
  context: Partial<ToolContext> = {},
): Promise<ToolResult> {
  const defaults = { workspace, policy: contextWith([]), approvedBase: null, canSeeImages: true };
  return tool.run(tool.schema.parse(args), { ...defaults, cancel: new CancelToken(), ...context } as ToolContext);
}
