import { inArray } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { users } from "@/db/schema/accounts";
import type { Actor } from "@/lib/protocol/common";
import type { WorkspaceInfo } from "@/lib/protocol/workspaces";
import { widerWarning } from "@/lib/workspaces/nesting";
import { secretNamesOf } from "@/lib/workspaces/secrets";
import { teamWorkspaces, type WorkspaceRow } from "@/lib/workspaces/workspaces";

/** Of those who can use a project. Once its owner has left, an admin among them looks after it. */
export function mayChangeProject(actor: Actor, owner: { id: string; disabled: boolean }): boolean {
  return actor.id === owner.id || (owner.disabled && actor.role === "admin");
}

/** Of the team's workspaces, only admins learn where they lie, who else has them and what secrets they hold. */
export async function present(q: Queryable, actor: Actor, rows: WorkspaceRow[]): Promise<WorkspaceInfo[]> {
  const isAdmin = actor.role === "admin";
  const [ids, ownerIds] = [rows.map(({ id }) => id), rows.flatMap(({ ownerId }) => ownerId ?? [])];
  const [secrets, offered, owners] = await Promise.all([
    isAdmin ? secretNamesOf(q, ids) : [],
    isAdmin ? teamWorkspaces(q) : [],
    ownerIds.length > 0 ? q.select().from(users).where(inArray(users.id, ownerIds)) : [],
  ]);
  return rows.map((row): WorkspaceInfo => {
    const { id, name, kind, source, members, instructions, setup } = row;
    const common = {
      id,
      name,
      kind: kind === "git" ? kind : ("directory" as const),
      read_only: row.readOnly,
      created_at: row.createdAt.toISOString(),
    };
    const settings = { ...common, members, instructions, setup };
    const owner = owners.find((user) => user.id === row.ownerId);
    if (owner) {
      const can_change = mayChangeProject(actor, owner);
      return { ...settings, project: true, owner: { id: owner.id, name: owner.name }, can_change };
    }
    if (!isAdmin) return common;
    return {
      ...settings,
      ...(kind === "git" ? { git_url: source, connection_id: row.connectionId } : { path: source }),
      secret_names: secrets.filter(({ workspaceId }) => workspaceId === id).map((secret) => secret.name),
      warning: widerWarning(row, offered),
    };
  });
}
