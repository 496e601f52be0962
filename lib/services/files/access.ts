import { db } from "@/db/client";
import type { Location } from "@/lib/files/confine";
import { denialOf, reasonToWithhold } from "@/lib/files/denied";
import { SANDBOX_ROOT, type Workspace } from "@/lib/files/workspace";
import { type SessionContext, sessionContextOf } from "@/lib/gate/session-context";
import type { PolicyContext } from "@/lib/policy/types";
import { unboundContext } from "@/lib/policy/unbound-context";
import type { Actor } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import { rulesInForce } from "@/lib/rules/rules";
import type { SessionRow } from "@/lib/runs/sessions";
import { refuseAs } from "@/lib/services/failures";
import { findUsable, WORKSPACE_LOST } from "@/lib/workspaces/workspaces";

/** Sharing a session does not open its workspace to people who are not among that workspace's members. */
export async function openWorkspaceFor(actor: Actor, session: SessionRow): Promise<SessionContext> {
  if (session.workspaceId && !(await findUsable(db(), actor.id, session.workspaceId))) {
    const isOwner = actor.id === session.userId;
    throw new AppError("not_found", isOwner ? WORKSPACE_LOST : "This session's workspace is not open to you.");
  }
  return sessionContextOf(db(), session).catch(refuseAs("forbidden"));
}

/** The rules on a workspace's paths, for a person who reaches them outside any run. */
export async function pathRulesFor(
  userId: string,
  sessionId: string | null,
  { root }: Workspace,
): Promise<PolicyContext> {
  return unboundContext(await rulesInForce(db(), { userId, sessionId }), { workspaceRoots: [SANDBOX_ROOT, root] });
}

export function requireReadable(policy: PolicyContext, location: Location, isFolder = false): void {
  const denial = isFolder ? denialOf("read", policy, location, true) : reasonToWithhold(policy, location);
  if (denial) throw new AppError("forbidden", denial);
}
