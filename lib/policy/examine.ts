import { posix } from "node:path";
import { describeCall, SUBJECT_KEYS } from "./describe";
import { examineShell } from "./examine-shell";
import { canonicalHost, hostOfUrl } from "./host-pattern";
import { matching, type Part, part, restricts, type Trust } from "./part";
import { restrictedPath, workspacePath } from "./path-pattern";
import { indexOf } from "./rule-index";
import { names } from "./shell/arguments";
import type { PolicyCall, PolicyContext, PolicyRule } from "./types";

const LOW_RISK = new Set(
  names("read glob grep attach_file shell_output shell_kill question todowrite retrieve_output"),
);

/** Breaks a call into its parts and finds the rules that bear on each. */
export function examine(call: PolicyCall, context: PolicyContext, trusts: Trust): Part[] {
  const { tool } = call;
  const text = describeCall(call);
  const key = SUBJECT_KEYS.get(tool);
  const isMalformed = key !== undefined && typeof call.arguments[key] !== "string";
  if (tool === "shell" && !isMalformed) return examineShell(text, context, trusts);

  const index = indexOf(context);
  const byName = index.forTool(tool, text);
  const readOnly = LOW_RISK.has(tool);
  const onPath = (kind: "read" | "write", path: string, isDirectory: boolean): PolicyRule[] =>
    index.forPath(kind, restrictedPath(path, context.workspaceRoots), isDirectory);
  const withRules = (rules: PolicyRule[], known: Partial<Part>): Part[] => [
    part(text, { ...matching([...new Set([...rules, ...byName])], trusts), readOnly, ...known }),
  ];

  if (isMalformed) return withRules([], { allowedBy: null, unexamined: !readOnly });
  switch (tool) {
    case "read":
    case "attach_file":
      return withRules(onPath("read", text, false), {});
    case "glob":
    case "grep":
      return withRules(onPath("read", typeof call.arguments.path === "string" ? call.arguments.path : ".", true), {});
    case "write":
    case "edit": {
      // An edit shows the lines around it, and whether its text was found.
      const reads = tool === "edit" ? onPath("read", text, false).filter(restricts) : [];
      const rules = [...onPath("write", text, false), ...reads];
      const path = workspacePath(text, context.workspaceRoots);
      if (path === null) return withRules(rules, { allowedBy: null });
      const hasFolder = path.includes("/") && !/[\n\r]/.test(path);
      return withRules(rules, { contained: true, prefix: hasFolder ? `${posix.dirname(path)}/` : null });
    }
    case "webfetch":
    case "network": {
      const host = tool === "network" ? canonicalHost(text) : hostOfUrl(text);
      if (host === null) return withRules([], { allowedBy: null, unexamined: true });
      return withRules(index.forHost(host), { prefix: tool === "webfetch" ? host : null });
    }
    default:
      return withRules([], { prefix: tool });
  }
}
