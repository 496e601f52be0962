import type { Queryable } from "@/db/client";
import type { SessionContext } from "@/lib/gate/session-context";
import type { ModelTool } from "@/lib/model/types";
import { loadParserFor } from "@/lib/policy/sql/parse";
import type { Settings } from "@/lib/protocol/settings";
import { attachFileTool } from "./files/attach-file";
import { editTool } from "./files/edit";
import { globTool } from "./files/glob";
import { grepTool } from "./files/grep";
import { readTool } from "./files/read";
import { writeTool } from "./files/write";
import { mcpTools } from "./mcp";
import { networkTool } from "./network";
import { pushTool, requestTool } from "./outgoing/send";
import { plainSchemaOf } from "./plain-schema";
import { pullRequestTool } from "./pull-request/pull-request";
import { questionTool } from "./question";
import { rememberTool } from "./remember";
import { retrieveOutputTool } from "./retrieve-output";
import { searchSessionsTool } from "./search-sessions";
import { shellKillTool } from "./shell/kill";
import { shellOutputTool } from "./shell/output";
import { shellTool } from "./shell/shell";
import { skillTool } from "./skill";
import { sqlTool } from "./sql/sql";
import { taskTool } from "./task";
import { todowriteTool } from "./todowrite";
import type { Tool } from "./tool";
import { webfetchTool } from "./webfetch/webfetch";

/** In a fixed order, so that providers' prompt caches hit. */
export const BUILT_IN_TOOLS: Tool[] = [
  readTool,
  globTool,
  grepTool,
  writeTool,
  editTool,
  shellTool,
  shellOutputTool,
  shellKillTool,
  webfetchTool,
  questionTool,
  todowriteTool,
  attachFileTool,
  retrieveOutputTool,
  sqlTool,
  pullRequestTool,
  taskTool,
  skillTool,
  rememberTool,
  searchSessionsTool,
];

/** The kinds of call that Holdpoint raises itself. */
const RAISED_TOOLS: Tool[] = [networkTool, requestTool, pushTool, pullRequestTool];

function builtInTools(settings: Settings): Tool[] {
  return BUILT_IN_TOOLS.filter((tool) => settings.output_compression || tool !== retrieveOutputTool);
}

export function offeredBuiltIns({ settings, connections, workspace }: SessionContext): Tool[] {
  const hasDatabase = connections.some(({ kind }) => kind === "postgres");
  const canPropose = workspace.kind === "git" && !workspace.readOnly;
  const useless: unknown[] = [!hasDatabase && sqlTool, !canPropose && pullRequestTool];
  return builtInTools(settings).filter((tool) => !useless.includes(tool));
}

export async function toolFor(
  q: Queryable,
  settings: Settings,
  call: { name: string; raisedBy: string | null; userId: string },
): Promise<Tool | undefined> {
  await loadParserFor(call.name);
  const isNamed = (tool: Tool): boolean => tool.name === call.name;
  if (call.raisedBy) return [...RAISED_TOOLS, shellTool].find(isNamed);
  return builtInTools(settings).find(isNamed) ?? (await mcpTools(q, call.userId)).find(isNamed);
}

const described = new WeakMap<Tool, ModelTool>();

export function describeTool(tool: Tool): ModelTool {
  const { name, description } = tool;
  const result = described.get(tool) ?? {
    name,
    description,
    parameters: tool.parameters ?? plainSchemaOf(tool.schema),
  };
  described.set(tool, result);
  return result;
}
