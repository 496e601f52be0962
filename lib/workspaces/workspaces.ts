import { mkdir } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { and, eq, isNull, ne, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { onlyRow, type Queryable } from "@/db/client";
import { notify } from "@/db/notifications";
import { prebuilt } from "@/db/prebuilt";
import { users } from "@/db/schema/accounts";
import { workspaces } from "@/db/schema/workspaces";
import { lockName, type Tx, transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { PlainError } from "@/lib/base/plain-error";
import type { Workspace } from "@/lib/files/workspace";
import { idSchema, type Person } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import { realHomePath, realPathOf } from "@/lib/sandbox/paths";
import { clonedCommit, cloneRepository } from "./clone";
import { checkNesting } from "./nesting";
import { makeProjectFolder, projectFolder } from "./project-folder";
import { checkDirectory } from "./sources";

export type WorkspaceRow = typeof workspaces.$inferSelect;

export const WORKSPACE_LOST = "This session's workspace has been removed, or is no longer open to its owner.";

export const isOffered = eq(workspaces.removed, false);
const isTeams = and(isOffered, ne(workspaces.kind, "project"));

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

export async function findUsable(q: Queryable, userId: string, id: string): Promise<WorkspaceRow | undefined> {
  return (await readUsable(q, { id, userId }))[0];
}

export async function checkWorkspaceAccess(q: Queryable, actor: Person, workspaceId: string): Promise<WorkspaceRow> {
  const usable = idSchema.safeParse(workspaceId).success && (await findUsable(q, actor.id, workspaceId));
  if (!usable) throw notFound("workspace");
  return usable;
}

const ownFolder = (sessionId: string): string => realHomePath("sessions", sessionId, "workspace");

export async function workspaceOf(
  q: Queryable,
  { id: sessionId, userId, workspaceId }: { id: string; userId: string; workspaceId: string | null },
): Promise<Workspace> {
  if (!workspaceId) return { sessionId, id: null, kind: "private", root: ownFolder(sessionId), readOnly: false };
  const row = await findUsable(q, userId, workspaceId);
  if (!row) throw new PlainError(`${WORKSPACE_LOST} Ask for it back, or start a new session.`);
  return placeFor({ id: sessionId, userId }, row);
}

/** Whether or not its owner may still use it, for finishing and recording what was begun there. */
export async function placeOf(
  q: Queryable,
  session: { id: string; userId: string; workspaceId: string | null },
): Promise<Workspace> {
  if (!session.workspaceId) return workspaceOf(q, session);
  return placeFor(session, onlyRow(await q.select().from(workspaces).where(eq(workspaces.id, session.workspaceId))));
}

function placeFor({ id: sessionId, userId }: { id: string; userId: string }, row: WorkspaceRow): Workspace {
  const { id, name, kind, source, readOnly, instructions } = row;
  const isApproved = kind !== "project" || row.ownerId === userId;
  const setup = row.setup ? { command: row.setup, workspaceName: name, isApproved } : undefined;
  const place = { sessionId, id, readOnly, instructions, setup };
  if (kind === "project") return { ...place, kind: "directory", project: true, root: projectFolder(id) };
  if (kind === "directory") return { ...place, kind, root: source };
  return { ...place, kind, root: ownFolder(sessionId), origin: { address: source, connectionId: row.connectionId } };
}

/** Makes the private folder, the project's or the clone, unless it is there already. */
export async function prepareWorkspace(workspace: Workspace, signal: AbortSignal): Promise<void> {
  const { id, kind, root } = workspace;
  if (!id) await mkdir(root, { recursive: true, mode: 0o700 });
  else if (workspace.project) await makeProjectFolder(id);
  else if (kind === "git" && !(await clonedCommit(workspace))) await cloneRepository(id, workspace, signal);
  else if (realPathOf(root) !== root)
    throw new PlainError("The workspace's directory is no longer on the server. Ask an admin.");
}

/** Every offered workspace's source, for a command to know its own origin and what else to hide. */
export const workspaceSources: (q: Queryable) => Promise<Pick<WorkspaceRow, "id" | "source">[]> = prebuilt((q) =>
  q.select({ id: workspaces.id, source: workspaces.source }).from(workspaces).where(isTeams),
);

/** The sources that are on this server, and not addresses. */
export function foldersAmong(rows: Pick<WorkspaceRow, "source">[]): string[] {
  return rows.map(({ source }) => source).filter((source) => source.startsWith("/"));
}

/** What admins offer, as against projects. */
export function teamWorkspaces(q: Queryable): Promise<WorkspaceRow[]> {
  return q.select().from(workspaces).where(isTeams);
}

/** One at a time, since each workspace is checked against the others. Open pages read theirs again after the commit. */
export async function beginWorkspaceChange(tx: Tx): Promise<void> {
  notify(tx, "sharing");
  await lockName(tx, "holdpoint.workspaces");
}

/** Call it after adding or changing a workspace, before the commit. */
export async function checkAgainstOthers(tx: Tx, row: WorkspaceRow): Promise<void> {
  if (row.kind !== "project") checkNesting(row, await teamWorkspaces(tx));
}

/**
 * The wanted name, numbered if it is taken: among the team's workspaces, or among one person's projects, so that it
 * gives away no private name.
 */
async function freeName(tx: Tx, { id, name, ownerId }: Named): Promise<string> {
  const isRival = ownerId ? eq(workspaces.ownerId, ownerId) : isNull(workspaces.ownerId);
  const rivals = await tx
    .select({ name: workspaces.name })
    .from(workspaces)
    .where(and(isOffered, isRival, id ? ne(workspaces.id, id) : undefined));
  const compared = (text: string): string => text.normalize().toLowerCase();
  const taken = new Set(rivals.map((rival) => compared(rival.name)));
  let free = name;
  for (let number = 2; taken.has(compared(free)); number++) free = `${name.slice(0, 90)} ${number}`;
  return free;
}

type Named = Pick<typeof workspaces.$inferInsert, "id" | "name" | "ownerId">;

export async function nameFor(tx: Tx, wanted: Named, strict = false): Promise<string> {
  const name = await freeName(tx, wanted);
  if (!strict || name === wanted.name) return name;
  const holder = wanted.ownerId ? "You have a project" : "There is a workspace";
  throw new AppError("conflict", `${holder} named "${wanted.name}" already. Choose another name.`);
}

export async function insertWorkspace(
  tx: Tx,
  actor: Person | null,
  values: typeof workspaces.$inferInsert,
  strict?: boolean,
): Promise<WorkspaceRow> {
  await beginWorkspaceChange(tx);
  const named = { ...values, name: await nameFor(tx, values, strict) };
  const row = onlyRow(await tx.insert(workspaces).values(named).returning());
  await checkAgainstOthers(tx, row);
  const { id, name, kind, source, members, readOnly, connectionId, setup } = row;
  audit(tx, {
    actor,
    action: "workspace.created",
    details: {
      id,
      name,
      kind,
      source,
      members,
      read_only: readOnly,
      connection_id: connectionId ?? undefined,
      setup: setup ?? undefined,
    },
  });
  return row;
}

/** For `holdpoint start DIR`. A directory that is offered already keeps its name and members. */
export async function offerDirectory(path: string): Promise<void> {
  const source = await checkDirectory(resolve(path));
  await transaction(async (tx) => {
    await beginWorkspaceChange(tx);
    const offered = await tx.$count(
      workspaces,
      and(isOffered, eq(workspaces.kind, "directory"), eq(workspaces.source, source)),
    );
    if (!offered) await insertWorkspace(tx, null, { name: basename(source).slice(0, 100), kind: "directory", source });
  });
}
