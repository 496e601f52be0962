import type { Queryable } from "@/db/client";
import type { Workspace } from "@/lib/files/workspace";
import { pathDenier } from "@/lib/policy/paths";
import type { PolicyContext } from "@/lib/policy/types";
import { findOuterGit, type OuterGit, outwardPointer } from "@/lib/sandbox/outer-git";
import type { MountedGit } from "@/lib/sandbox/outer-git-mounts";
import { isWithin } from "@/lib/sandbox/paths";
import { admitsOthers } from "./nesting";
import { teamWorkspaces, type WorkspaceRow } from "./workspaces";

/** What commands get of a repository that lies outside their workspace. */
export interface GitAccess {
  git: MountedGit | null;
  /** Tells the model what git cannot do here, and why. */
  limit: string;
}

const FOREIGN =
  "Git does not work here: the .git file leads out of the workspace, to a folder that does not name it as its worktree or submodule. If it was moved, an admin can run git worktree repair in it on the server.";
const CLOSED =
  "Git does not work here: this workspace shares its repository with one that has fewer members. An admin can give both the same members, or offer a clone.";
const HIDDEN = "Git does not work here: a rule hides its files.";
const READ_ONLY =
  "Git can only read here: the repository lies outside the workspace, and a rule, a read-only workspace or one that is cloned from it protects it.";
const STAGED =
  "The repository lies outside the workspace, so a staged command can only read it. Run git add, commit, switch and their like in a command of their own with direct: true.";
const FIXED: Record<OuterGit["kind"], string> = {
  worktree:
    "This linked worktree shares its repository with other checkouts, so commands cannot change its config, hooks, packed refs, depth or worktrees.",
  submodule: "This submodule's repository lies outside the workspace, so commands cannot change its config or hooks.",
};

/** Null for a workspace whose `.git`, if it has one, is inside it. */
export async function gitAccessOf(
  q: Queryable,
  { id, kind, project, root }: Workspace,
  policy: PolicyContext,
): Promise<GitAccess | null> {
  if (kind !== "directory" || project || !policy.sandboxed || !outwardPointer(root)) return null;
  const git = findOuterGit(root);
  if (!git) return { git: null, limit: FOREIGN };
  const offered = await teamWorkspaces(q);
  const self = offered.find((row) => row.id === id);
  const others = offered.filter((row) => row.source !== root && sharesRepository(row, git, root));
  if (!self || others.some((other) => admitsOthers(self, other))) return { git: null, limit: CLOSED };

  const denies = (access: "read" | "write", names: string[]): boolean =>
    names.some((name) => pathDenier(access, policy)(`.git/${name}`));
  if (denies("read", ["HEAD", "config", "objects/pack"])) return { git: null, limit: HIDDEN };
  const isProtected =
    [self, ...others].some((row) => row.readOnly || row.kind === "git") ||
    denies("write", ["HEAD", "index", "refs/heads", "objects/pack"]);
  if (isProtected) return { git: { ...git, writable: false }, limit: READ_ONLY };
  const limits = [...(policy.mode === "guarded" ? [STAGED] : []), FIXED[git.kind]];
  return { git: { ...git, writable: true }, limit: limits.join(" ") };
}

function sharesRepository({ source }: WorkspaceRow, { kind, shared }: OuterGit, root: string): boolean {
  // A submodule's history is no more its superproject's than its files are.
  if (!source.startsWith("/") || (kind === "submodule" && isWithin(source, root))) return false;
  const theirs = findOuterGit(source)?.shared ?? source;
  return isWithin(source, shared) || isWithin(theirs, shared);
}
