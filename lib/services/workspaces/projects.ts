import { eq } from "drizzle-orm";
import { onlyRow } from "@/db/client";
import { attachments } from "@/db/schema/files";
import { type Tx, transaction } from "@/db/transaction";
import { checkMembers } from "@/lib/accounts/members";
import { audit } from "@/lib/audit/audit";
import type { Actor } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import type { NewWorkspace, WorkspaceChanges, WorkspaceInfo } from "@/lib/protocol/workspaces";
import { hasBackgroundCommands } from "@/lib/runs/background";
import { liveRunOf } from "@/lib/runs/runs";
import { notifySessionList, type SessionRow, updateSession } from "@/lib/runs/sessions";
import { lockOwnSession } from "@/lib/services/sessions/access";
import { isRestoring } from "@/lib/undo/restores";
import { makeProjectFolder, projectFolder } from "@/lib/workspaces/project-folder";
import { insertWorkspace } from "@/lib/workspaces/workspaces";
import { present } from "./present";

/** A variable such as NODE_OPTIONS would let a member change what a command does after a reviewer has read it. */
export function checkProjectFields({ secrets = {}, connection_id }: WorkspaceChanges): void {
  if (Object.keys(secrets).length > 0) {
    throw new AppError("validation", "secrets: a project has none. An admin can add a connection for it to use.");
  }
  if (connection_id) throw new AppError("validation", "connection_id: only a git workspace has one");
}

export async function createProject(actor: Actor, body: NewWorkspace): Promise<WorkspaceInfo> {
  checkProjectFields(body);
  const project = await transaction(async (tx) => {
    const session = body.session_id ? await lockOwnSession(tx, actor, body.session_id) : null;
    if (session) await checkFolderCanMove(tx, session);
    const row = await insertWorkspace(
      tx,
      actor,
      {
        id: session?.id,
        kind: "project",
        source: "",
        ownerId: actor.id,
        name: body.name,
        members: body.members === undefined ? [] : await checkMembers(tx, body.members),
        readOnly: body.read_only,
        instructions: body.instructions,
        setup: body.setup,
      },
      body.strict,
    );
    if (session) await moveSession(tx, actor, session, row.id);
    return onlyRow(await present(tx, actor, [row]));
  });
  await makeProjectFolder(project.id);
  return project;
}

async function checkFolderCanMove(tx: Tx, { id, workspaceId }: SessionRow): Promise<void> {
  if (workspaceId) throw new AppError("conflict", "This session is in a project or a workspace already.");
  if ((await liveRunOf(tx, id)) || (await hasBackgroundCommands(tx, id)) || (await isRestoring(tx, id))) {
    throw new AppError(
      "conflict",
      "This session is still at work in its folder. Stop its run and background jobs first.",
    );
  }
}

async function moveSession(tx: Tx, actor: Actor, session: SessionRow, id: string): Promise<void> {
  await updateSession(tx, session, { workspaceId: id, setupDue: false, updatedAt: new Date() });
  await tx
    .update(attachments)
    .set({ workspaceRoot: projectFolder(id) })
    .where(eq(attachments.sessionId, session.id));
  notifySessionList(tx, session);
  audit(tx, { actor, action: "session.moved", sessionId: session.id, details: { workspace_id: id } });
}
