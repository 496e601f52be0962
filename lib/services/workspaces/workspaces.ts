import { and, desc, eq } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { olderThan, pageOf } from "@/db/paging";
import { memories } from "@/db/schema/memories";
import { workspaces } from "@/db/schema/workspaces";
import { type Tx, transaction } from "@/db/transaction";
import { checkMembers } from "@/lib/accounts/members";
import { userById } from "@/lib/accounts/users";
import { audit, changesBetween } from "@/lib/audit/audit";
import { PlainError } from "@/lib/base/plain-error";
import { encryptSecret } from "@/lib/base/secrets";
import { endCallsInReadOnlyWorkspace, endWorkInLostWorkspaces } from "@/lib/gate/lost-workspace";
import type { Actor, PageQuery } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import type { NewWorkspace, WorkspaceChanges, WorkspaceInfo, WorkspaceList } from "@/lib/protocol/workspaces";
import { refuseAs } from "@/lib/services/failures";
import { requireAdmin } from "@/lib/services/roles";
import { checkConnection } from "@/lib/workspaces/connection";
import { widerWarning } from "@/lib/workspaces/nesting";
import { removeProjectFiles } from "@/lib/workspaces/project-folder";
import { changeSecrets, removeSecrets } from "@/lib/workspaces/secrets";
import { checkDirectory, checkGitAddress } from "@/lib/workspaces/sources";
import {
  beginWorkspaceChange,
  checkAgainstOthers,
  checkWorkspaceAccess,
  insertWorkspace,
  nameFor,
  teamWorkspaces,
  usableBy,
  type WorkspaceRow,
} from "@/lib/workspaces/workspaces";
import { mayChangeProject, present } from "./present";
import { checkProjectFields, createProject } from "./projects";

export async function listWorkspaces(actor: Actor, { limit, cursor }: PageQuery): Promise<WorkspaceList> {
  const found = await db()
    .select()
    .from(workspaces)
    .where(and(usableBy(actor.id), olderThan(cursor, workspaces.createdAt, workspaces.id)))
    .orderBy(desc(workspaces.createdAt), desc(workspaces.id))
    .limit(limit + 1);
  const { rows, next_cursor } = pageOf(found, limit, (row) => row.createdAt);
  return { workspaces: await present(db(), actor, rows), next_cursor };
}

export async function getWorkspace(actor: Actor, id: string): Promise<WorkspaceInfo> {
  return onlyRow(await present(db(), actor, [await checkWorkspaceAccess(db(), actor, id)]));
}

async function refuseIfWider(tx: Tx, row: WorkspaceRow, { strict }: WorkspaceChanges): Promise<void> {
  const warning = strict && widerWarning(row, await teamWorkspaces(tx));
  if (warning) throw new AppError("conflict", warning, { wider: true });
}

async function sourceOf({
  path,
  git_url,
}: NewWorkspace): Promise<Pick<WorkspaceRow, "kind" | "source" | "sealedLogin">> {
  try {
    if (git_url === undefined)
      return { kind: "directory", source: await checkDirectory(path ?? ""), sealedLogin: null };
    const { address, login } = await checkGitAddress(git_url);
    return { kind: "git", source: address, sealedLogin: login && encryptSecret(login) };
  } catch (error) {
    if (!(error instanceof PlainError)) throw error;
    throw new AppError("validation", `${git_url === undefined ? "path" : "git_url"}: ${error.message}`);
  }
}

async function applySecrets(
  tx: Tx,
  actor: Actor,
  { id, name }: WorkspaceRow,
  secrets: WorkspaceChanges["secrets"] = {},
): Promise<void> {
  const names = Object.keys(secrets);
  if (names.length === 0) return;
  await changeSecrets(tx, id, secrets);
  const [set, removed] = [names.filter((key) => secrets[key] !== null), names.filter((key) => secrets[key] === null)];
  audit(tx, { actor, action: "workspace.secrets_changed", details: { id, name, set, removed } });
}

export async function createWorkspace(actor: Actor, body: NewWorkspace): Promise<WorkspaceInfo> {
  if (body.project) return createProject(actor, body);
  requireAdmin(actor);
  const source = await sourceOf(body);
  return transaction(async (tx) => {
    const members = await checkMembers(tx, body.members);
    await checkConnection(tx, body.connection_id, source.source);
    const row = await insertWorkspace(
      tx,
      actor,
      {
        connectionId: body.connection_id,
        name: body.name,
        readOnly: body.read_only,
        instructions: body.instructions,
        setup: body.setup,
        members,
        ...source,
      },
      body.strict,
    ).catch(refuseAs("validation"));
    await refuseIfWider(tx, row, body);
    await applySecrets(tx, actor, row, body.secrets);
    return onlyRow(await present(tx, actor, [row]));
  });
}

/** The team's workspaces are for admins to change, and a project for its owner. */
async function lockForChange(tx: Tx, actor: Actor, id: string): Promise<WorkspaceRow> {
  await beginWorkspaceChange(tx);
  const [row] = await tx.select().from(workspaces).where(eq(workspaces.id, id));
  if (!row?.ownerId) requireAdmin(actor);
  const usable = await checkWorkspaceAccess(tx, actor, id);
  if (usable.ownerId && !mayChangeProject(actor, await userById(tx, usable.ownerId))) {
    throw new AppError("forbidden", "Only its owner can change, share or delete this project.");
  }
  return usable;
}

/** Undefined if the members are to stay as they are. */
function wantedMembers({ members: current }: WorkspaceRow, body: WorkspaceChanges): WorkspaceChanges["members"] {
  const { members = current, add_members: added = [], remove_members: removed = [] } = body;
  if (added.length + removed.length === 0) return body.members;
  if (!members)
    throw new AppError("conflict", "This workspace is open to everyone, so it has no list of members to change.");
  return [...members, ...added].filter((id) => !removed.includes(id.toLowerCase()));
}

export async function updateWorkspace(actor: Actor, id: string, body: WorkspaceChanges): Promise<WorkspaceInfo> {
  const { workspace, wasReadOnly } = await transaction(async (tx) => {
    const before = await lockForChange(tx, actor, id);
    if (before.kind === "project") checkProjectFields(body);
    const members = await checkMembers(tx, wantedMembers(before, body));
    await checkConnection(tx, body.connection_id, before.source);
    // One that has always had a twin may keep its name.
    const { name: wanted = before.name } = body;
    const name = wanted === before.name ? wanted : await nameFor(tx, { ...before, name: wanted }, body.strict);
    const values = {
      name,
      readOnly: body.read_only,
      members,
      connectionId: body.connection_id,
      instructions: body.instructions,
      setup: body.setup,
    };
    const row = onlyRow(await tx.update(workspaces).set(values).where(eq(workspaces.id, id)).returning());
    await checkAgainstOthers(tx, row).catch(refuseAs("validation"));
    if (members !== undefined) await refuseIfWider(tx, row, body);
    const changes = changesBetween(
      { ...before, read_only: before.readOnly, connection_id: before.connectionId },
      { name, read_only: body.read_only, members, connection_id: body.connection_id, setup: body.setup },
    );
    if (changes) audit(tx, { actor, action: "workspace.updated", details: { id, name: row.name, changes } });
    // Without their text, since admins read the log and a project may be private.
    if (row.instructions !== before.instructions) {
      audit(tx, { actor, action: "workspace.instructions_changed", details: { id, name: row.name } });
    }
    await applySecrets(tx, actor, row, body.secrets);
    return { workspace: onlyRow(await present(tx, actor, [row])), wasReadOnly: before.readOnly };
  });
  await endWorkInLostWorkspaces(actor);
  if (workspace.read_only && !wasReadOnly) await endCallsInReadOnlyWorkspace(id, actor);
  return workspace;
}

/** Stops offering it and forgets its secrets. Its sessions can still be read. Only a project's files and memories go. */
export async function removeWorkspace(actor: Actor, id: string): Promise<void> {
  const removed = await transaction(async (tx) => {
    const row = await lockForChange(tx, actor, id);
    await tx
      .update(workspaces)
      .set({ removed: true, sealedLogin: null, instructions: null })
      .where(eq(workspaces.id, id));
    await removeSecrets(tx, id);
    await tx.delete(memories).where(eq(memories.workspaceId, id));
    audit(tx, { actor, action: "workspace.removed", details: { id, name: row.name } });
    return row;
  });
  await endWorkInLostWorkspaces(actor);
  if (removed.kind === "project") await removeProjectFiles(removed.id);
}
