import { and, desc, eq } from "drizzle-orm";
import { db, onlyRow, type Queryable } from "@/db/client";
import { olderThan, pageOf } from "@/db/paging";
import { workspaces } from "@/db/schema/workspaces";
import { type Tx, transaction } from "@/db/transaction";
import { checkMembers } from "@/lib/accounts/members";
import { audit, changesBetween } from "@/lib/audit/audit";
import { PlainError } from "@/lib/base/plain-error";
import { encryptSecret } from "@/lib/base/secrets";
import { endCallsInReadOnlyWorkspace, endWorkInLostWorkspaces } from "@/lib/gate/lost-workspace";
import type { Actor, PageQuery } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import type { NewWorkspace, WorkspaceChanges, WorkspaceInfo, WorkspaceList } from "@/lib/protocol/workspaces";
import { refuseAs } from "@/lib/services/files/access";
import { requireAdmin } from "@/lib/services/roles";
import { checkConnection } from "@/lib/workspaces/connection";
import { changeSecrets, removeSecrets, secretNamesOf } from "@/lib/workspaces/secrets";
import { checkDirectory, checkGitAddress } from "@/lib/workspaces/sources";
import {
  checkAgainstOthers,
  insertWorkspace,
  isOffered,
  usableBy,
  type WorkspaceRow,
} from "@/lib/workspaces/workspaces";

/** Only admins learn where a workspace lies on the server, who else has it and what secrets it holds. */
async function present(q: Queryable, actor: Actor, rows: WorkspaceRow[]): Promise<WorkspaceInfo[]> {
  const secrets =
    actor.role === "admin"
      ? await secretNamesOf(
          q,
          rows.map(({ id }) => id),
        )
      : null;
  return rows.map(({ id, name, kind, source, members, readOnly, connectionId, createdAt }) => ({
    id,
    name,
    kind: kind === "git" ? kind : "directory",
    read_only: readOnly,
    created_at: createdAt.toISOString(),
    ...(secrets && {
      ...(kind === "git" ? { git_url: source, connection_id: connectionId } : { path: source }),
      members,
      secret_names: secrets.filter(({ workspaceId }) => workspaceId === id).map((secret) => secret.name),
    }),
  }));
}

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
  requireAdmin(actor);
  const source = await sourceOf(body);
  return transaction(async (tx) => {
    const members = await checkMembers(tx, body.members);
    await checkConnection(tx, body.connection_id, source.source);
    const row = await insertWorkspace(tx, actor, {
      connectionId: body.connection_id,
      name: body.name,
      readOnly: body.read_only,
      members,
      ...source,
    }).catch(refuseAs("validation"));
    await applySecrets(tx, actor, row, body.secrets);
    return onlyRow(await present(tx, actor, [row]));
  });
}

async function lockWorkspace(tx: Tx, id: string): Promise<WorkspaceRow> {
  const [row] = await tx
    .select()
    .from(workspaces)
    .where(and(eq(workspaces.id, id), isOffered))
    .for("no key update");
  if (!row) throw notFound("workspace");
  return row;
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
  requireAdmin(actor);
  const { workspace, wasReadOnly } = await transaction(async (tx) => {
    const before = await lockWorkspace(tx, id);
    const members = await checkMembers(tx, wantedMembers(before, body));
    await checkConnection(tx, body.connection_id, before.source);
    const values = {
      name: body.name ?? before.name,
      readOnly: body.read_only,
      members,
      connectionId: body.connection_id,
    };
    const row = onlyRow(await tx.update(workspaces).set(values).where(eq(workspaces.id, id)).returning());
    await checkAgainstOthers(tx, row).catch(refuseAs("validation"));
    const changes = changesBetween(
      { ...before, read_only: before.readOnly, connection_id: before.connectionId },
      { name: body.name, read_only: body.read_only, members, connection_id: body.connection_id },
    );
    if (changes) audit(tx, { actor, action: "workspace.updated", details: { id, name: row.name, changes } });
    await applySecrets(tx, actor, row, body.secrets);
    return { workspace: onlyRow(await present(tx, actor, [row])), wasReadOnly: before.readOnly };
  });
  await endWorkInLostWorkspaces(actor);
  if (workspace.read_only && !wasReadOnly) await endCallsInReadOnlyWorkspace(id, actor);
  return workspace;
}

/** Stops offering it and forgets its secrets. No file is touched, and its sessions can still be read. */
export async function removeWorkspace(actor: Actor, id: string): Promise<void> {
  requireAdmin(actor);
  await transaction(async (tx) => {
    const { name } = await lockWorkspace(tx, id);
    await tx.update(workspaces).set({ removed: true, sealedLogin: null }).where(eq(workspaces.id, id));
    await removeSecrets(tx, id);
    audit(tx, { actor, action: "workspace.removed", details: { id, name } });
  });
  await endWorkInLostWorkspaces(actor);
}
