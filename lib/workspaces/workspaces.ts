import { mkdir } from "node:fs/promises";
import { basename, join, relative, resolve } from "node:path";
import { and, eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { onlyRow, type Queryable } from "@/db/client";
import { prebuilt } from "@/db/prebuilt";
import { users } from "@/db/schema/accounts";
import { workspaces } from "@/db/schema/workspaces";
import { type Tx, transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { homePath, sessionPath } from "@/lib/base/config";
import { PlainError } from "@/lib/base/plain-error";
import type { Workspace } from "@/lib/files/workspace";
import { idSchema, type Person } from "@/lib/protocol/common";
import { notFound } from "@/lib/protocol/errors";
import { realPathOf } from "@/lib/sandbox/paths";
import { clonedCommit, cloneRepository } from "./clone";
import { checkNesting } from "./nesting";
import { checkDirectory } from "./sources";

export type WorkspaceRow = typeof workspaces.$inferSelect;

export const isOffered = eq(workspaces.removed, false);

/** The condition that a person, given by id or by another table's column, may use a workspace. Admins are no exception in a project. */
export function usableBy(userId: string | SQLWrapper): SQL {
  const { members, kind, ownerId } = workspaces;
  const isAdmin = sql`exists (select from ${users} where ${users.id} = ${userId} and ${users.role} = 'admin')`;
  const runsIt = sql`case when ${kind} = 'project' then ${ownerId} = ${userId} else ${isAdmin} end`;
  return sql`(${isOffered} and (${members} is null or ${userId} = any(${members}) or ${runsIt}))`;
}

const readUsable = prebuilt((q) =>
  q
    .select()
    .from(workspaces)
    .where(and(eq(workspaces.id, sql.placeholder("id")), usableBy(sql.placeholder("userId")))),
);

async function findUsable(q: Queryable, userId: string, id: string): Promise<WorkspaceRow | undefined> {
  return (await readUsable(q, { id, userId }))[0];
}

export async function checkWorkspaceAccess(q: Queryable, actor: Person, workspaceId: string): Promise<WorkspaceRow> {
  const usable = idSchema.safeParse(workspaceId).success && (await findUsable(q, actor.id, workspaceId));
  if (!usable) throw notFound("workspace");
  return usable;
}

/** Confinement compares real paths, and HOLDPOINT_HOME may lie behind a link. */
function ownFolder(sessionId: string): string {
  return join(realPathOf(homePath()) ?? homePath(), relative(homePath(), sessionPath(sessionId, "workspace")));
}

export function projectFolder(id: string): string {
  return join(realPathOf(homePath()) ?? homePath(), "projects", id);
}

export async function workspaceOf(
  q: Queryable,
  { id: sessionId, userId, workspaceId }: { id: string; userId: string; workspaceId: string | null },
): Promise<Workspace> {
  if (!workspaceId) return { sessionId, id: null, kind: "private", root: ownFolder(sessionId), readOnly: false };
  const row = await findUsable(q, userId, workspaceId);
  if (!row) {
    throw new PlainError(
      "This session's workspace has been removed, or is no longer open to its owner. Ask an admin, or start a new session.",
    );
  }
  return placeFor(sessionId, row);
}

/** Whether or not its owner may still use it, for finishing and recording what was begun there. */
export async function placeOf(
  q: Queryable,
  session: { id: string; userId: string; workspaceId: string | null },
): Promise<Workspace> {
  if (!session.workspaceId) return workspaceOf(q, session);
  return placeFor(session.id, onlyRow(await q.select().from(workspaces).where(eq(workspaces.id, session.workspaceId))));
}

function placeFor(sessionId: string, row: WorkspaceRow): Workspace {
  if (row.kind === "project") {
    return {
      sessionId,
      id: row.id,
      kind: "directory",
      project: true,
      root: projectFolder(row.id),
      readOnly: row.readOnly,
    };
  }
  const root = row.kind === "directory" ? row.source : ownFolder(sessionId);
  const origin = row.kind === "git" ? { address: row.source, connectionId: row.connectionId } : undefined;
  return { sessionId, id: row.id, kind: row.kind, root, readOnly: row.readOnly, origin };
}

/** Makes the private folder or the clone, unless it is there already. */
export async function prepareWorkspace(workspace: Workspace, signal: AbortSignal): Promise<void> {
  const { id, kind, root } = workspace;
  if (!id) await mkdir(root, { recursive: true, mode: 0o700 });
  else if (kind === "git" && !(await clonedCommit(workspace))) await cloneRepository(id, workspace, signal);
  else if (realPathOf(root) !== root)
    throw new PlainError("The workspace's directory is no longer on the server. Ask an admin.");
}

/** Every offered workspace's source, for a command to know its own origin and what else to hide. */
export const workspaceSources: (q: Queryable) => Promise<Pick<WorkspaceRow, "id" | "source">[]> = prebuilt((q) =>
  q.select({ id: workspaces.id, source: workspaces.source }).from(workspaces).where(isOffered),
);

/** Call it after adding or changing a workspace, before the commit. */
export async function checkAgainstOthers(tx: Tx, row: WorkspaceRow): Promise<void> {
  checkNesting(row, await tx.select().from(workspaces).where(isOffered));
}

export async function insertWorkspace(
  tx: Tx,
  actor: Person | null,
  values: typeof workspaces.$inferInsert,
): Promise<WorkspaceRow> {
  const row = onlyRow(await tx.insert(workspaces).values(values).returning());
  await checkAgainstOthers(tx, row);
  const { id, name, kind, source, members, readOnly, connectionId } = row;
  audit(tx, {
    actor,
    action: "workspace.created",
    details: { id, name, kind, source, members, read_only: readOnly, connection_id: connectionId ?? undefined },
  });
  return row;
}

/** For `holdpoint start DIR`. A directory that is offered already keeps its name and members. */
export async function offerDirectory(path: string): Promise<void> {
  const source = await checkDirectory(resolve(path));
  await transaction(async (tx) => {
    const offered = await tx.$count(
      workspaces,
      and(isOffered, eq(workspaces.kind, "directory"), eq(workspaces.source, source)),
    );
    if (!offered) await insertWorkspace(tx, null, { name: basename(source).slice(0, 100), kind: "directory", source });
  });
}
