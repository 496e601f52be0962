import { db } from "@/db/client";
import type { RunState } from "@/lib/agent/run-handle";
import { SANDBOX_ROOT, type Workspace } from "@/lib/files/workspace";
import { openFile, readStart, statEntry, withFile } from "@/lib/files/workspace-files";
import type { PolicyContext } from "@/lib/policy/types";
import { COMMON_PROGRAMS, COMMON_PYTHON_PACKAGES } from "@/lib/sandbox/inventory";
import { findOuterGit, readGitFile } from "@/lib/sandbox/outer-git";
import { sandboxInventory } from "@/lib/workspaces/inventory";
import { gitAccessOf } from "@/lib/workspaces/outer-git";
import { secretNamesOf } from "@/lib/workspaces/secrets";

const MOST_HOSTS = 60;
const MAX_HEAD_BYTES = 300;

const KINDS: Record<Workspace["kind"], string> = {
  private: "a private folder of this session",
  directory: "a folder on the server, where colleagues may be working too",
  git: "this session's own clone",
};

const PROJECT = "a project's folder, which holds the files of earlier sessions and keeps yours for later ones";

/** What the model would otherwise spend steps and approvals to find out. */
export async function describeEnvironment({ owner, workspace, settings, policy }: RunState): Promise<string> {
  const [inventory, repository, gitAccess, secrets] = await Promise.all([
    sandboxInventory(settings),
    describeRepository(workspace),
    gitAccessOf(db(), workspace, policy),
    workspace.id ? secretNamesOf(db(), [workspace.id]) : [],
  ]);
  const place = policy.sandboxed ? SANDBOX_ROOT : workspace.root;
  const lines = [
    `Today: ${today(policy.now)}`,
    `The person: ${JSON.stringify(owner.name)}`,
    `Workspace: ${place}, ${workspace.project ? PROJECT : KINDS[workspace.kind]}.${workspace.readOnly ? " It is read-only." : ""} ${repository}`,
    gitAccess?.limit,
    inventory && `System: ${inventory.system}${policy.sandboxed ? ", in a sandbox with no sudo or apt" : ""}`,
    inventory && `Programs: ${haveAndLack(inventory.programs, COMMON_PROGRAMS)}`,
    inventory && `Python packages: ${haveAndLack(inventory.pythonPackages, COMMON_PYTHON_PACKAGES)}`,
    policy.sandboxed && `Hosts that need no approval: ${allowedHosts(policy)}`,
    secrets.length > 0 &&
      `Secrets: ${secrets.map(({ name }) => name).join(", ")}. To have one as a variable, name it in shell's \`use\`.`,
    "The person cannot open your localhost, so give them no such link. Attach a file or a screenshot instead.",
  ];
  return lines.flatMap((line) => (line ? `- ${line}` : [])).join("\n");
}

// Making a format takes far longer than using it.
const WEEKDAY = new Intl.DateTimeFormat("en", { weekday: "long" });
const ISO_DATE = new Intl.DateTimeFormat("sv");

/** With no time of day, so that one day's runs share a cached prompt. */
function today(now: Date): string {
  return `${WEEKDAY.format(now)} ${ISO_DATE.format(now)} (${WEEKDAY.resolvedOptions().timeZone})`;
}

function haveAndLack(found: string[], sought: string[]): string {
  const missing = sought.filter((name) => !found.some((one) => one.split(" ")[0] === name));
  return `${found.join(", ") || "none"}.${missing.length > 0 ? ` Not installed: ${missing.join(", ")}.` : ""}`;
}

function allowedHosts({ rules, now }: PolicyContext): string {
  const inForce = rules.filter(({ tool, expiresAt }) => tool === "network" && !(expiresAt && expiresAt <= now));
  const patterns = (wanted: boolean): string[] =>
    inForce.flatMap(({ action, pattern }) => ((action === "allow") === wanted ? pattern : [])).sort();
  const restricted = patterns(false);
  const hosts = [...new Set(patterns(true))].filter((host) => !restricted.includes(host));
  const more = hosts.length > MOST_HOSTS ? ` and ${hosts.length - MOST_HOSTS} more` : "";
  return `${hosts.slice(0, MOST_HOSTS).join(", ") || "none"}${more}`;
}

async function describeRepository(workspace: Workspace): Promise<string> {
  if (!(await statEntry(workspace, ".git").catch(() => null))) return "It is not a git repository.";
  const outer = findOuterGit(workspace.root);
  const head = outer
    ? `${readGitFile(`${outer.own}/HEAD`, MAX_HEAD_BYTES)}`
    : await withFile(openFile(workspace, ".git/HEAD"), (file) => readStart(file, MAX_HEAD_BYTES)).then(
        String,
        () => "",
      );
  const branch = /^ref: refs\/heads\/(\S+)\s*$/.exec(head)?.[1];
  const origin = workspace.origin ? `, cloned from ${workspace.origin.address}` : "";
  return `It is a git repository${origin}${branch ? `, on the branch ${branch} as this turn began` : ""}.`;
}
