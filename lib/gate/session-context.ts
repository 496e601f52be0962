import { eq, sql } from "drizzle-orm";
import { db, onlyRow, type Queryable, retryWhileDatabaseDown } from "@/db/client";
import { prebuilt } from "@/db/prebuilt";
import { users } from "@/db/schema/accounts";
import { sessions } from "@/db/schema/sessions";
import { PlainError } from "@/lib/base/plain-error";
import { type ConnectionRow, usableConnections } from "@/lib/connections/connections";
import { locate } from "@/lib/files/confine";
import { pacer } from "@/lib/files/pacer";
import { SANDBOX_ROOT, type Workspace } from "@/lib/files/workspace";
import { statEntry } from "@/lib/files/workspace-files";
import { describeCall } from "@/lib/policy/describe";
import { clonesInDoubt, pathsInDoubt } from "@/lib/policy/examine-shell";
import { judge } from "@/lib/policy/judge";
import { connectionFor } from "@/lib/policy/outgoing/paths";
import { indexOf } from "@/lib/policy/rule-index";
import { asSessionPath } from "@/lib/policy/session-paths";
import { shellPattern } from "@/lib/policy/shell/pattern";
import { loadParserFor } from "@/lib/policy/sql/parse";
import type { PolicyCall, PolicyContext, PolicyOrigin, Verdict } from "@/lib/policy/types";
import { namesUsedBy } from "@/lib/policy/use";
import type { Person } from "@/lib/protocol/common";
import type { Settings } from "@/lib/protocol/settings";
import { factsOf } from "@/lib/protocol/tools";
import { rulesInForce } from "@/lib/rules/rules";
import { recentCallsOf } from "@/lib/runs/calls";
import { pushedBranchOf } from "@/lib/runs/pushed-branch";
import type { SessionRow } from "@/lib/runs/sessions";
import { stagingStatus } from "@/lib/sandbox/staging-status";
import { sandboxStatus } from "@/lib/sandbox/status";
import { readSettings } from "@/lib/settings/settings";
import { workspaceOf } from "@/lib/workspaces/workspaces";
import { connectedRemotes } from "./remotes";
import { readScripts } from "./scripts";

/** All that a session's calls are judged by, as it stands now. */
export interface SessionContext {
  sessionId: string;
  policy: PolicyContext;
  settings: Settings;
  workspace: Workspace;
  /** Those that the owner may use. */
  connections: ConnectionRow[];
  owner: Person;
  ownerDisabled: boolean;
  monthlyBudget: number | null;
  ownInstructions: string | null;
}

const readOwner = prebuilt((q) =>
  q
    .select({
      id: users.id,
      name: users.name,
      role: users.role,
      disabled: users.disabled,
      budget: users.monthlyBudget,
      instructions: users.instructions,
    })
    .from(users)
    .where(eq(users.id, sql.placeholder("id"))),
);

export async function sessionContextOf(q: Queryable, session: SessionRow, runId?: string): Promise<SessionContext> {
  const [rules, settings, workspace, owners, connections, recentCalls, sandbox] = await Promise.all([
    rulesInForce(q, { userId: session.userId, sessionId: session.id }),
    readSettings(q),
    workspaceOf(q, session),
    readOwner(q, { id: session.userId }),
    usableConnections(q, session.userId),
    runId ? recentCallsOf(q, runId) : [],
    sandboxStatus(),
  ]);
  const { role, disabled: ownerDisabled, instructions: ownInstructions, budget, ...owner } = onlyRow(owners);
  // Since the session chose its mode, an admin may have withdrawn it, or the server may have moved.
  const isWithdrawn =
    session.mode === "yolo" ? !settings.allow_yolo : session.mode === "guarded" && !(await stagingStatus()).working;
  const policy: PolicyContext = {
    rules,
    mode: isWithdrawn ? "default" : session.mode,
    recentCalls,
    sandboxed: sandbox.working,
    sharesFiles: workspace.kind === "directory",
    role,
    membersMayAllowHosts: settings.members_may_allow_hosts,
    connections,
    origin: await originOf(q, session, workspace, connections),
    workspaceRoots: [SANDBOX_ROOT, workspace.root],
    now: new Date(),
  };
  const monthlyBudget = budget ?? settings.default_monthly_budget;
  return {
    sessionId: session.id,
    policy,
    settings,
    workspace,
    connections,
    owner,
    ownerDisabled,
    monthlyBudget,
    ownInstructions,
  };
}

async function originOf(
  q: Queryable,
  { id, branch }: SessionRow,
  { origin }: Workspace,
  usable: ConnectionRow[],
): Promise<PolicyOrigin | undefined> {
  if (!origin) return undefined;
  const { address, connectionId } = origin;
  const candidates = usable.filter((one) => !connectionId || one.id === connectionId);
  const connection = URL.canParse(address) ? connectionFor(candidates, new URL(address)) : undefined;
  const ownBranch = await pushedBranchOf(q, id, address);
  return { address, connection: connection?.name ?? null, startBranch: branch, ownBranch };
}

const readSession = prebuilt((q) =>
  q
    .select()
    .from(sessions)
    .where(eq(sessions.id, sql.placeholder("id"))),
);

/** For a running command, which may last for longer than the rules stay the same. */
export function currentContext(sessionId: string): Promise<SessionContext> {
  return retryWhileDatabaseDown(async () =>
    sessionContextOf(db(), onlyRow(await readSession(db(), { id: sessionId }))),
  );
}

export async function policyContextFor(q: Queryable, session: SessionRow): Promise<PolicyContext> {
  return (await sessionContextOf(q, session)).policy;
}

/**
 * Adds what a command's verdict needs to know of the workspace: the scripts that it runs with `use`, where it would push, and
 * which paths exist, since `git checkout docs` changes branch or discards edits, depending on whether there is such a folder.
 */
export async function withWorkspaceFacts(call: PolicyCall, context: SessionContext): Promise<PolicyContext> {
  const { workspace } = context;
  const scripts = namesUsedBy(call).length > 0 && (await readScripts(describeCall(call), context)).forShell;
  let policy = scripts ? { ...context.policy, scripts } : context.policy;
  const remotes = new Map<string, string[]>();
  for (const folder of call.tool === "shell" ? clonesInDoubt(describeCall(call), policy) : [])
    remotes.set(folder, await connectedRemotes(workspace, folder, policy.connections));
  if (remotes.size > 0) policy = { ...policy, connectedRemotes: remotes };
  const existingPaths = new Set<string>();
  for (const path of call.tool === "shell" ? pathsInDoubt(describeCall(call), policy) : []) {
    // A path that cannot be looked at is none that git could restore.
    if (await statEntry(workspace, path).catch(() => null)) existingPaths.add(path);
  }
  return existingPaths.size ? { ...policy, existingPaths } : policy;
}

/** A pattern is compiled once a process, and thousands of them at one go would hold up other runs. */
async function compileShellRules(policy: PolicyContext): Promise<void> {
  const pace = pacer();
  for (const [place, { tool, pattern, exact }] of policy.rules.entries()) {
    if (tool === "shell") shellPattern(pattern, exact);
    if (place % 100 === 99) await pace();
  }
  indexOf(policy).shell();
  await pace();
}

const STRICTNESS = { allow: 0, ask: 1, deny: 10 };
const strictnessOf = ({ verdict, reviewers }: Verdict): number => STRICTNESS[verdict] + reviewers;

/** Judges a file call both as written and where its links lead, and gives the stricter verdict. */
export async function judgeInWorkspace(call: PolicyCall, context: SessionContext): Promise<Verdict> {
  const { workspace } = context;
  const policy = await withWorkspaceFacts(call, context);
  await loadParserFor(call.tool);
  if (call.tool === "shell") await compileShellRules(policy);
  const asWritten = judge(call, policy);
  const key = call.tool === "sql" ? "save_as" : factsOf(call.tool).subject;
  const path = key === "file_path" || key === "save_as" ? call.arguments[key] : null;
  if (!key || typeof path !== "string" || (key === "file_path" && asSessionPath(path, policy))) return asWritten;
  const { real: realPath } = await locate(workspace, path, { near: key === "file_path" }).catch((error: unknown) => {
    // The tool refuses such a path itself, in words that suit it.
    if (error instanceof PlainError) return { real: path };
    throw error;
  });
  if (realPath === path) return asWritten;
  const resolved = judge({ ...call, arguments: { ...call.arguments, [key]: realPath } }, policy);
  return strictnessOf(resolved) > strictnessOf(asWritten) ? resolved : asWritten;
}
