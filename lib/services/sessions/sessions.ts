import { setTimeout as sleep } from "node:timers/promises";
import { and, asc, desc, eq, ne, type SQL, sql } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { notify } from "@/db/notifications";
import { olderThan, pageOf } from "@/db/paging";
import { users } from "@/db/schema/accounts";
import { calls, gates, messages, runs, sessions } from "@/db/schema/sessions";
import { transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { settleWaitingCalls } from "@/lib/gate/reconcile";
import { stopRun } from "@/lib/gate/stop";
import type { Actor } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import type { NewSession, Session, SessionChanges, SessionDetail, SessionsQuery } from "@/lib/protocol/sessions";
import { usageOf } from "@/lib/protocol/usage";
import { resolveModel } from "@/lib/providers/models";
import { tokenSums } from "@/lib/providers/usage";
import { requestBackgroundKill } from "@/lib/runs/background";
import { changeSession } from "@/lib/runs/change-session";
import { inConversation } from "@/lib/runs/messages";
import { liveRunOf, turnIsLive } from "@/lib/runs/runs";
import { mentions } from "@/lib/runs/search";
import { notifySessionList, type SessionRow, spendingOf } from "@/lib/runs/sessions";
import { keepApprovalFigures } from "@/lib/services/admin/usage";
import { removeSessionFiles } from "@/lib/storage/remove";
import { collectWorkspaceGarbage } from "@/lib/undo/garbage";
import { isLanding, STILL_LANDING } from "@/lib/undo/restores";
import { finishMoveToProject } from "@/lib/workspaces/project-folder";
import { checkWorkspaceAccess } from "@/lib/workspaces/workspaces";
import { lockOwnSession, ownSession, visibleSession } from "./access";
import { checkMode } from "./modes";

const STOP_WAIT = { tries: 100, pauseMs: 20 };

function toSession(row: SessionRow, ownerName: string, status: string | null): Session {
  const { id, title, mode, model, reasoning, effort, shared, instructions } = row;
  return {
    ...{ id, title, mode, model, reasoning, effort, shared, instructions },
    workspace_id: row.workspaceId,
    branch: row.branch,
    owner: { id: row.userId, name: ownerName },
    status: status === "running" || status === "waiting" ? status : "idle",
    created_at: row.createdAt.toISOString(),
    updated_at: row.updatedAt.toISOString(),
  };
}

/**
 * Whether it waits for a person. A run whose command is held at a request does, though it has its worker. One that waits
 * for its subagents does not, unless one of them does.
 */
const sessionStatus = sql<string | null>`case when ${runs.id} is null then null when exists (
  select from ${gates} join ${calls} on ${calls.id} = ${gates.callId} join holdpoint.runs asker on asker.id = ${gates.runId}
  where asker.session_id = ${runs.sessionId} and ${gates.status} = 'open'
    and (${calls.sentBy} is not null or asker.status = 'waiting')
) then 'waiting' else 'running' end`;

function selectSessions(condition: SQL | undefined) {
  return db()
    .select({ session: sessions, ownerName: users.name, status: sessionStatus })
    .from(sessions)
    .innerJoin(users, eq(users.id, sessions.userId))
    .leftJoin(runs, and(eq(runs.sessionId, sessions.id), turnIsLive))
    .where(condition);
}

export function createSession(actor: Actor, wanted: NewSession): Promise<Session> {
  const { title, instructions, mode, branch, workspace_id: workspaceId } = wanted;
  return transaction(async (tx) => {
    await checkMode(tx, mode);
    const workspace = workspaceId ? await checkWorkspaceAccess(tx, actor, workspaceId) : null;
    if (branch && workspace?.kind !== "git")
      throw new AppError("validation", "branch: only a git workspace has branches");
    const model = wanted.model ? (await resolveModel(tx, wanted.model)).id : null;
    const values = { userId: actor.id, title, instructions, mode, model, branch, workspaceId: workspaceId || null };
    const session = onlyRow(await tx.insert(sessions).values(values).returning());
    notifySessionList(tx, session);
    return toSession(session, actor.name, null);
  });
}

export async function listSessions(
  actor: Actor,
  { q, shared, workspace_id, order, limit, cursor }: SessionsQuery,
): Promise<{ sessions: Session[]; next_cursor: string | null }> {
  const key = order === "activity" ? "updatedAt" : "createdAt";
  const whose = shared ? and(sql`${sessions.shared}`, ne(sessions.userId, actor.id)) : eq(sessions.userId, actor.id);
  const found = await selectSessions(
    and(
      whose,
      workspace_id ? eq(sessions.workspaceId, workspace_id) : undefined,
      olderThan(cursor, sessions[key], sessions.id),
      mentions(q ?? ""),
    ),
  )
    .orderBy(desc(sessions[key]), desc(sessions.id))
    .limit(limit + 1);
  const { rows, next_cursor } = pageOf(
    found.map((row) => ({ ...row, id: row.session.id })),
    limit,
    (row) => row.session[key],
  );
  return { sessions: rows.map((row) => toSession(row.session, row.ownerName, row.status)), next_cursor };
}

export async function getSession(actor: Actor, id: string): Promise<Session> {
  return publicFormOf(await visibleSession(db(), actor, id));
}

async function publicFormOf({ id }: SessionRow): Promise<Session> {
  const [row] = await selectSessions(eq(sessions.id, id));
  if (!row) throw notFound("session");
  return toSession(row.session, row.ownerName, row.status);
}

export async function getSessionDetail(actor: Actor, id: string): Promise<SessionDetail> {
  const row = await visibleSession(db(), actor, id);
  const [session, rows, totals] = await Promise.all([
    publicFormOf(row),
    db()
      .select({ id: messages.id, role: messages.role, content: messages.content, at: messages.createdAt })
      .from(messages)
      .where(and(inConversation(id, null), ne(messages.content, "")))
      .orderBy(asc(messages.position)),
    db().select(tokenSums(runs)).from(runs).where(eq(runs.sessionId, id)),
  ]);
  return {
    ...session,
    ...spendingOf(row),
    usage: usageOf(onlyRow(totals)),
    messages: rows.map(({ at, ...message }) => ({ ...message, created_at: at.toISOString() })),
  };
}

export async function editSession(actor: Actor, id: string, wanted: SessionChanges): Promise<Session> {
  await transaction(async (tx) => {
    const session = await lockOwnSession(tx, actor, id);
    const from = session.mode;
    await checkMode(tx, wanted.mode);
    await changeSession(tx, session, {
      ...wanted,
      ...(wanted.model && { model: (await resolveModel(tx, wanted.model)).id }),
      titleIsDraft: session.titleIsDraft && wanted.title === undefined,
    });
    if (wanted.shared === false) notify(tx, "access");
    if (session.mode !== from) {
      audit(tx, { actor, action: "session.mode_changed", sessionId: id, details: { from, to: session.mode } });
    }
  });
  if (wanted.mode) await settleWaitingCalls({ sessionId: id });
  return getSession(actor, id);
}

export async function deleteSession(actor: Actor, id: string): Promise<void> {
  const { workspaceId } = await ownSession(db(), actor, id);
  const live = await liveRunOf(db(), id);
  if (live) await stopRun(live.id, actor);
  // Waits for the run's command to end before its folder is removed. A slower worker finds that its lease is gone.
  for (let tries = 0; live && tries < STOP_WAIT.tries && (await liveRunOf(db(), id)); tries++) {
    await sleep(STOP_WAIT.pauseMs);
  }
  await transaction(async (tx) => {
    const session = await lockOwnSession(tx, actor, id);
    // These rows are all that would finish a landing whose process has died.
    if (await isLanding(tx, id)) throw new AppError("conflict", STILL_LANDING);
    await finishMoveToProject(session);
    await requestBackgroundKill(tx, id);
    await keepApprovalFigures(tx, id);
    await tx.delete(sessions).where(eq(sessions.id, id));
    notifySessionList(tx, session);
    if (session.shared) notify(tx, "sharing");
    notify(tx, "access");
    audit(tx, { actor, action: "session.deleted", sessionId: id });
  });
  await removeSessionFiles(id);
  if (workspaceId) await collectWorkspaceGarbage(workspaceId);
}
