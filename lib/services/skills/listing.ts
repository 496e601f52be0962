import { randomUUID } from "node:crypto";
import { db } from "@/db/client";
import type { Actor } from "@/lib/protocol/common";
import type { SkillList, SkillsQuery } from "@/lib/protocol/skills";
import { openWorkspaceFor, pathRulesFor } from "@/lib/services/files/access";
import { ownSession } from "@/lib/services/sessions/access";
import { availableSkills } from "@/lib/skills/available";
import { librarySkills } from "@/lib/skills/library";
import { checkWorkspaceAccess, workspaceOf } from "@/lib/workspaces/workspaces";

export async function listSkills(actor: Actor, query: SkillsQuery = {}): Promise<SkillList> {
  const { session_id: sessionId, workspace_id: workspaceId } = query;
  if (sessionId)
    return availableSkills(db(), actor.id, await openWorkspaceFor(actor, await ownSession(db(), actor, sessionId)));
  if (!workspaceId) return { skills: await librarySkills(db(), actor.id), skipped: [] };
  await checkWorkspaceAccess(db(), actor, workspaceId);
  // As for a session that has not begun: a repository has no clone yet, and so shows no skills.
  const workspace = await workspaceOf(db(), { id: randomUUID(), userId: actor.id, workspaceId });
  const policy = await pathRulesFor(actor.id, null, workspace);
  return availableSkills(db(), actor.id, { workspace, policy });
}
