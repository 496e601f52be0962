import { db } from "@/db/client";
import { PlainError } from "@/lib/base/plain-error";
import type { Actor } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import { visibleSession } from "@/lib/services/sessions/access";
import { uploadedPaths } from "@/lib/storage/uploads";
import { clonedCommit } from "@/lib/workspaces/clone";
import { makePatch, type Patch } from "@/lib/workspaces/patch";
import { readableSecretsOf } from "@/lib/workspaces/secrets";
import { placeOf } from "@/lib/workspaces/workspaces";
import { openWorkspaceFor, pathRulesFor } from "./access";
import { requireMayHaveSecrets } from "./secrets";

/** Also once its workspace is lost. */
export async function worksInClone(actor: Actor, sessionId: string): Promise<boolean> {
  return (await placeOf(db(), await visibleSession(db(), actor, sessionId))).kind === "git";
}

/**
 * The changes in a session's clone. They stay its owner's after the workspace is lost, but sharing a session does not
 * share a repository that is closed to the reader.
 */
export async function sessionPatch(actor: Actor, sessionId: string, withSecrets: boolean): Promise<Patch> {
  const session = await visibleSession(db(), actor, sessionId);
  if (actor.id !== session.userId) await openWorkspaceFor(actor, session);
  if (withSecrets) await requireMayHaveSecrets(actor, session);
  try {
    const workspace = await placeOf(db(), session);
    const policy = await pathRulesFor(session.userId, session.id, workspace);
    if (workspace.kind !== "git") throw new PlainError("Only a session in a git workspace has a patch.");
    const base = await clonedCommit(workspace);
    if (!base) return { summary: { files: [], left_out: [], secrets: [] }, bytes: Buffer.alloc(0) };
    const uploads = new Set(await uploadedPaths(db(), session.id));
    const secrets = await readableSecretsOf(db(), workspace.id);
    return await makePatch(workspace, base, { policy, uploads, secrets, withSecrets });
  } catch (error) {
    throw error instanceof PlainError ? new AppError("conflict", error.message) : error;
  }
}
