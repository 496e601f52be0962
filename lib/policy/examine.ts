import { posix } from "node:path";
import { pushArgumentsSchema, requestArgumentsSchema } from "@/lib/protocol/outgoing";
import { factsOf } from "@/lib/protocol/tools";
import { canonicalArguments, describeCall } from "./describe";
import { examineShell } from "./examine-shell";
import { canonicalHost, hostOfUrl } from "./host-pattern";
import { isSandboxLoopback } from "./hosts";
import { examinePullRequest } from "./outgoing/pull-request";
import { examinePush } from "./outgoing/push";
import { examineRequest } from "./outgoing/request";
import { matching, type Part, part, restricts, type Trust } from "./part";
import { restrictedPath, workspacePath } from "./path-pattern";
import { indexOf } from "./rule-index";
import { asSessionPath } from "./session-paths";
import { examineSql } from "./sql/examine";
import type { PolicyCall, PolicyContext, PolicyRule } from "./types";
import { examineUse } from "./use";

/** Breaks a call into its parts and finds the rules that bear on each. */
export function examine(call: PolicyCall, context: PolicyContext, trusts: Trust): Part[] {
  const { tool } = call;
  const text = describeCall(call);
  const { effect, subject, readOnly } = factsOf(tool);
  const isMalformed = subject !== null && typeof call.arguments[subject] !== "string";
  const index = indexOf(context);
  const onPath = (kind: "read" | "write", path: string, isDirectory: boolean): PolicyRule[] =>
    index.forPath(kind, restrictedPath(path, context.workspaceRoots), isDirectory);
  const withRules = (rules: PolicyRule[], known: Partial<Part>): Part[] => [
    part(text, { ...matching([...new Set([...rules, ...index.forTool(tool, text)])], trusts), readOnly, ...known }),
  ];

  if (isMalformed) return withRules([], { allowedBy: null, unexamined: !readOnly });
  switch (effect) {
    case "runs_command":
      return [...examineShell(text, context, trusts), ...examineUse(call, context)];
    case "reads_file":
      return withRules(onPath("read", text, false), {});
    case "searches_files":
      return withRules(onPath("read", typeof call.arguments.path === "string" ? call.arguments.path : ".", true), {});
    case "writes_file":
    case "edits_file": {
      // An edit shows the lines around it, and whether its text was found.
      const reads = effect === "edits_file" ? onPath("read", text, false).filter(restricts) : [];
      const rules = [...onPath("write", text, false), ...reads];
      // No rule about the workspace's files is meant for the session's home or temp folder.
      if (asSessionPath(text, context)) return withRules(rules, { allowedBy: null, contained: true });
      const path = workspacePath(text, context.workspaceRoots);
      if (path === null) return withRules(rules, { allowedBy: null });
      const hasFolder = path.includes("/") && !/[\n\r]/.test(path);
      return withRules(rules, { contained: true, prefix: hasFolder ? `${posix.dirname(path)}/` : null });
    }
    case "fetches_url":
    case "reaches_host": {
      const host = effect === "reaches_host" ? canonicalHost(text) : hostOfUrl(text);
      if (host === null) return withRules([], { allowedBy: null, unexamined: true });
      if (effect === "fetches_url" && isSandboxLoopback(host, context))
        return withRules(index.forHost(host), { contained: true });
      return withRules(index.forHost(host), { prefix: effect === "fetches_url" ? host : null });
    }
    case "sends_request": {
      const request = requestArgumentsSchema.safeParse(call.arguments).data;
      return request ? examineRequest(request, context, trusts) : [part(text, { unexamined: true })];
    }
    case "pushes_commits": {
      const push = pushArgumentsSchema.safeParse(call.arguments).data;
      return push ? examinePush(push, context, trusts) : [part(text, { unexamined: true })];
    }
    case "runs_sql": {
      const { connection, save_as } = call.arguments;
      const saving = typeof save_as === "string" ? [{ tool: "write", arguments: { file_path: save_as } }] : [];
      return [
        ...examineSql(String(connection), text, context, trusts),
        // It has no prefix, because a rule that is remembered from this card is an `sql` rule.
        ...saving.flatMap((write) => examine(write, context, trusts)).map((one) => ({ ...one, prefix: null })),
      ];
    }
    case "opens_pull_request":
      return examinePullRequest(call.arguments.branch, index.forTool(tool, canonicalArguments(call)), context, trusts);
    case "keeps_memory":
      // What steers later sessions is approved each time, so that no text slips in under an earlier decision.
      return withRules([], { allowedBy: null });
    case "harmless":
    case "unknown":
      return withRules([], { prefix: tool });
  }
}
