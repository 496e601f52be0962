import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { db, retryWhileDatabaseDown } from "@/db/client";
import { userById } from "@/lib/accounts/users";
import { sessionPath } from "@/lib/base/config";
import { Countdown } from "@/lib/base/countdown";
import { proxyLogins } from "@/lib/base/network/proxy";
import { addedRoots } from "@/lib/base/network/roots";
import { codeOf, isDiskFull, PlainError } from "@/lib/base/plain-error";
import { TRUST_IN_SANDBOX, TRUST_VARIABLES, trustFolder } from "@/lib/connections/http/sandbox-trust";
import { openSecrets } from "@/lib/connections/secrets";
import { secretValuesOf, valuesToMask } from "@/lib/connections/variables";
import { SANDBOX_ROOT } from "@/lib/files/workspace";
import { SESSION_FOLDERS } from "@/lib/policy/session-paths";
import { type CommandPlan, runCommand } from "@/lib/sandbox/command";
import type { HostGuard } from "@/lib/sandbox/host-guard";
import { SecretMask } from "@/lib/sandbox/secret-mask";
import { whenFillingDisk } from "@/lib/storage/disk";
import { openOutput } from "@/lib/storage/outputs";
import { CommandGateway } from "@/lib/tools/outgoing/gateway";
import type { ToolContext } from "@/lib/tools/tool";
import { openCache } from "@/lib/workspaces/caches";
import { gitLoginSettings } from "@/lib/workspaces/clone";
import { gitAccessOf } from "@/lib/workspaces/outer-git";
import { openEvery, openReadable, sealedSecretsOf } from "@/lib/workspaces/secrets";
import { foldersAmong, workspaceSources } from "@/lib/workspaces/workspaces";
import { explainMissing, type Withheld } from "./missing";
import { connectionsUsed, Route } from "./use";

const EXPLAINED_BYTES = 16 * 1024;

export interface ShellCall {
  command: string;
  use?: string[] | null;
}

const DISK_RAN_OUT =
  "The command was ended, because the server's disk is nearly full and it was still writing. It may have done part of its work. Delete any large files that it made.";

/** Landing renames a file, which changes its ctime. Git would then take it for edited, and refuse to replace it. */
const LANDED_FILES_ARE_CLEAN = { "core.trustctime": "false" };

/** A sandbox shows none of a repository's other worktrees, so git's tidying would take them for deleted. */
const WORKTREES_STAY = { "gc.worktreePruneExpire": "never" };

/** A command that is ready to run, with its output going to the call's stored output. */
export interface Launch {
  plan: CommandPlan & { gateway?: CommandGateway };
  context: ToolContext;
  secrets: string[];
  /** It stands still while a request of the command waits for a person. */
  timeout: Countdown;
  withheld: Withheld;
  routes: Route[];
}

export interface Outcome {
  /** Null when it was killed. */
  exitCode: number | null;
  timedOut: boolean;
  /** What failed on its way out, or what it seems to have lacked. */
  notes: string[];
}

export async function prepareLaunch(
  { command, use }: ShellCall,
  context: ToolContext,
  guard: HostGuard,
): Promise<Launch> {
  const { workspace, verdict, policy, settings } = context;
  if (workspace.readOnly && !policy.sandboxed) {
    throw new PlainError(
      "This workspace is read-only, which cannot be enforced on a command without a sandbox. Use read, grep and glob.",
    );
  }
  const getsSecrets = context.approved && !verdict.readOnly;
  const [sealed, sources, gitAccess] = await retryWhileDatabaseDown(() =>
    Promise.all([
      sealedSecretsOf(db(), workspace.id),
      workspaceSources(db()),
      gitAccessOf(db(), workspace, policy),
      makeSessionFolders(context).catch(explainFullDisk),
    ]),
  );
  const cache =
    workspace.id &&
    (await openCache({ ...context, workspaceId: workspace.id }, policy.sandboxed).catch(explainFullDisk));
  const given = getsSecrets ? openEvery(sealed) : {};
  const secretNames = sealed.map(({ name }) => name);
  const used = connectionsUsed(use ?? [], context.connections, secretNames);
  const variables = Object.assign({}, given, ...used.map((one) => openSecrets(one).variables));
  const routes = used.map((one) => new Route(one, context.userId));
  const origin = sources.find(({ id }) => id === workspace.id)?.source ?? "";
  const plan: Launch["plan"] = {
    command,
    workspace: { root: workspace.root, mountedAt: SANDBOX_ROOT, writable: !workspace.readOnly && !verdict.readOnly },
    outerGit: gitAccess?.git,
    sessionFolder: sessionPath(context.sessionId),
    sessionFiles: verdict.readOnly ? "readable" : "writable",
    policy,
    guard: verdict.readOnly ? null : guard,
    shown: [
      ...(cache ? [{ ...cache, writable: !verdict.readOnly }] : []),
      { path: sessionPath(context.sessionId, "skills"), mountedAt: SESSION_FOLDERS.skills, variable: "SKILLS_DIR" },
    ],
    addedFolders: settings.sandbox_read_only_paths,
    otherWorkspaces: foldersAmong(sources),
    forwards: routes.map(({ forward }) => forward),
    variables,
    gitSettings: {
      ...WORKTREES_STAY,
      ...gitLoginSettings(origin, variables),
      ...(policy.mode === "guarded" && LANDED_FILES_ARE_CLEAN),
    },
  };
  const masked = [
    ...Object.values(openReadable(sealed)),
    ...used.flatMap(secretValuesOf),
    ...valuesToMask(context.connections),
    ...(policy.sandboxed ? [] : proxyLogins()),
  ];
  const withheld = {
    secrets: getsSecrets ? [] : secretNames,
    connections: context.connections.filter((one) => !used.includes(one)),
    gitLimit: gitAccess?.limit,
  };
  const launch = { plan, context, secrets: [...new Set(masked)], timeout: new Countdown(), withheld, routes };
  const reachable = context.connections.filter(({ kind }) => kind === "http");
  if (!plan.guard || !policy.sandboxed) return launch;
  if (reachable.length > 0) plan.gateway = new CommandGateway(reachable, { ...launch, command, guard });
  // A company's proxy may sign every site's certificate itself.
  if (plan.gateway || addedRoots().length > 0) {
    plan.variables = { ...TRUST_VARIABLES, ...variables };
    plan.shown?.push({ path: await trustFolder().catch(explainFullDisk), mountedAt: TRUST_IN_SANDBOX });
  }
  return launch;
}

/** The home starts with a git identity, so that commits work and carry the person's name. */
async function makeSessionFolders({ sessionId, userId }: ToolContext): Promise<void> {
  if (["tmp", "home/.gitconfig"].every((path) => existsSync(sessionPath(sessionId, path)))) return;
  const [{ name, email }] = await Promise.all([
    userById(db(), userId),
    mkdir(sessionPath(sessionId, "home"), { recursive: true, mode: 0o700 }),
  ]);
  const quoted = (value: string): string => `"${value.replace(/\p{Cc}/gu, " ").replace(/["\\]/g, "\\$&")}"`;
  const gitConfig = `[user]\nname = ${quoted(name)}\nemail = ${quoted(email)}\n[safe]\ndirectory = ${SANDBOX_ROOT}\n`;
  // Never over an existing one, which a command could have made a link to anywhere.
  await writeFile(sessionPath(sessionId, "home", ".gitconfig"), gitConfig, { flag: "wx" }).catch((error: unknown) => {
    if (codeOf(error) !== "EEXIST") throw error;
  });
  await mkdir(sessionPath(sessionId, "tmp"), { recursive: true });
}

/** Runs the command to its end. Secrets are masked before the output is stored or shown. */
export async function runLaunch(
  { plan, context, secrets, timeout, withheld, routes }: Launch,
  options: { signal: AbortSignal; timeoutSeconds: number | null; show?: (output: Buffer) => void },
): Promise<Outcome> {
  const stored = await openOutput(context.sessionId, context.callId).catch(explainFullDisk);
  const mask = new SecretMask(secrets);
  let tail: Buffer = Buffer.alloc(0);
  const record = (masked: Buffer): Promise<void> => {
    tail = Buffer.concat([tail, masked.subarray(-EXPLAINED_BYTES)]).subarray(-EXPLAINED_BYTES);
    options.show?.(masked);
    return stored.write(masked);
  };
  const killer = new AbortController();
  const kill = (): void => killer.abort();
  if (options.timeoutSeconds !== null) timeout.start(options.timeoutSeconds * 1000, kill);
  options.signal.addEventListener("abort", kill);
  if (options.signal.aborted) kill();
  const written = [plan.sessionFolder, ...(plan.workspace.writable ? [plan.workspace.root] : [])];
  const stopWatchingDisk = whenFillingDisk(written, () => killer.abort(new PlainError(DISK_RAN_OUT)));
  try {
    const exitCode = await runCommand(plan, { signal: killer.signal, onOutput: (chunk) => record(mask.push(chunk)) });
    const killed = killer.signal.aborted;
    await record(mask.end());
    if (killer.signal.reason instanceof PlainError) throw killer.signal.reason;
    const ended = { command: plan.command, output: tail.toString(), failed: exitCode !== 0 };
    const untried = routes.filter(({ wasTried }) => !wasTried).map(({ connection }) => connection);
    const notes = [
      ...routes.flatMap((route) => route.notes({ killed, failed: ended.failed })),
      ...(plan.gateway?.reads.failures ?? []),
      ...(killed ? [] : await explainMissing({ ...ended, untried }, withheld, context)),
    ];
    return { exitCode: killed ? null : exitCode, timedOut: killed && !options.signal.aborted, notes };
  } catch (error) {
    return explainFullDisk(error);
  } finally {
    timeout.cancel();
    stopWatchingDisk();
    await plan.gateway?.close(options.signal);
    options.signal.removeEventListener("abort", kill);
    await stored.close().catch(explainFullDisk);
  }
}

function explainFullDisk(error: unknown): never {
  if (!isDiskFull(error)) throw error;
  throw new PlainError(
    "The server's disk is full, so the command was ended and its output is lost. It may have done part of its work.",
  );
}
