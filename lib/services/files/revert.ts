import { randomUUID } from "node:crypto";
import { eq } from "drizzle-orm";
import { db } from "@/db/client";
import { restores } from "@/db/schema/undo";
import { transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { Conflict, changeSetPath, nameSome } from "@/lib/changes/change-set";
import { appendEvent } from "@/lib/events/append";
import { pathDenier } from "@/lib/policy/paths";
import type { PathChange, RestoreResult } from "@/lib/protocol/changes";
import type { Actor } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import { liveRunOf } from "@/lib/runs/runs";
import { lockSession, type SessionRow } from "@/lib/runs/sessions";
import { refuseAs } from "@/lib/services/failures";
import { removeTree } from "@/lib/storage/remove";
import { type Difference, listedChanges } from "@/lib/undo/compare";
import { type Assessment, assessChanges, planRestore, settleBookkeeping } from "@/lib/undo/restore";
import { isRestoring, LANDING_UNTIL, landRestore } from "@/lib/undo/restores";
import { openWorkspaceFor } from "./access";

interface Reversal extends Omit<Difference, "leftOut"> {
  runId: string;
  force: boolean;
  /** The restore that made these changes, if it was not the turn itself. */
  undoes?: string;
}

/** Puts back each change's `before`, as one change set: a refusal changes nothing. */
export async function revertChanges(actor: Actor, session: SessionRow, reversal: Reversal): Promise<RestoreResult> {
  const { workspace, policy } = await openWorkspaceFor(actor, session);
  const { steps, leftAlone } = settleBookkeeping(await assessChanges(workspace, reversal.changes));
  const pending = steps.filter(({ state }) => state !== "restored");
  const hasFolders = reversal.newFolders.length + reversal.oldFolders.length > 0;
  if (pending.length === 0 && !hasFolders) return announce(actor, session.id, reversal, null, [], leftAlone);
  if (workspace.readOnly) throw new AppError("forbidden", "This workspace is now read-only.");
  const deniesWriting = pathDenier("write", policy);
  refuse(pending, ({ change }) => deniesWriting(change.path) !== null, "a write deny rule covers FILES");
  refuse(pending, ({ state }) => state === "blocked", "something that could not be kept is in the way of FILES");
  if (!reversal.force) refuse(pending, ({ state }) => state === "conflict", CHANGED_AGAIN);

  const id = randomUUID();
  const changes = pending.map(({ change: { path, before, git }, current }) => ({
    path,
    before: current,
    after: before,
    git,
  }));
  const isFree = (path: string): boolean =>
    deniesWriting(path, true) === null && !leftAlone.some((git) => `${path}/`.startsWith(`${git}/`));
  const folders = {
    newFolders: reversal.newFolders.filter(isFree),
    oldFolders: reversal.oldFolders.filter(({ path }) => isFree(path)),
  };
  const set = await planRestore(id, workspace, pending, folders).catch(refuseAs("conflict"));
  await begin(id, session.id, reversal, changes).catch(async (error: unknown) => {
    await removeTree(changeSetPath(id));
    throw error;
  });
  await landRestore(id, async () => set, workspace).catch((error: unknown) => {
    if (error instanceof Conflict) refusePaths(error.paths, CHANGED_AGAIN);
    refuseAs("conflict")(error);
  });
  if (changes.length === 0) await db().delete(restores).where(eq(restores.id, id));
  return announce(actor, session.id, reversal, changes.length > 0 ? id : null, changes, leftAlone);
}

const CHANGED_AGAIN = "FILES changed again since";

function refuse(assessments: Assessment[], isAtFault: (assessment: Assessment) => boolean, reason: string): void {
  const paths = assessments.filter(isAtFault).map(({ change }) => change.path);
  if (paths.length > 0) refusePaths(paths, reason);
}

function refusePaths(paths: string[], reason: string): never {
  throw new AppError("conflict", `Nothing was restored, because ${reason.replace("FILES", () => nameSome(paths))}.`, {
    paths,
  });
}

/** From here until the restore has landed, the session starts no run. */
function begin(id: string, sessionId: string, { runId, undoes }: Reversal, changes: PathChange[]): Promise<void> {
  return transaction(async (tx) => {
    await lockSession(tx, sessionId);
    if (await liveRunOf(tx, sessionId)) throw new AppError("conflict", "Stop the run before restoring files.");
    if (await isRestoring(tx, sessionId))
      throw new AppError("conflict", "This session's files are being restored already.");
    // Undoing a restore is itself stored as a restore. It is marked undone, so that the pages do not offer to undo it.
    await tx
      .insert(restores)
      .values({ id, runId, changes, undoneAt: undoes ? new Date() : null, landingUntil: LANDING_UNTIL });
  });
}

async function announce(
  actor: Actor,
  sessionId: string,
  reversal: Reversal,
  id: string | null,
  changes: PathChange[],
  leftAlone: string[],
): Promise<RestoreResult> {
  const { runId, force, undoes } = reversal;
  const paths = listedChanges(changes).map(({ path }) => path);
  await transaction(async (tx) => {
    await lockSession(tx, sessionId);
    if (undoes) await tx.update(restores).set({ undoneAt: new Date() }).where(eq(restores.id, undoes));
    const notice = (level: "info" | "warning", text: string): void =>
      appendEvent(tx, { sessionId, runId: null }, "notice", { level, text });
    if (leftAlone.length > 0)
      notice(
        "warning",
        `Commits and branches were left as they are, because ${nameSome(leftAlone)} has changed since.`,
      );
    if (paths.length === 0) return;
    notice("info", `${actor.name} ${undoes ? "undid the restore of" : "restored"} ${nameSome(paths)}.`);
    const details = { count: paths.length, paths: paths.slice(0, 100), force };
    audit(tx, { actor, action: undoes ? "files.restore_undone" : "files.restored", sessionId, runId, details });
  });
  return { restore_id: id, restored: paths };
}
