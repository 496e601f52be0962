import { and, eq, gt, isNotNull, isNull, lt, sql } from "drizzle-orm";
import { db, type Queryable } from "@/db/client";
import { prebuilt } from "@/db/prebuilt";
import { calls, runs, sessions } from "@/db/schema/sessions";
import { restores, undoPoints } from "@/db/schema/undo";
import { log } from "@/lib/base/log";
import { type ChangeSet, changeSetPath, loadChangeSet } from "@/lib/changes/change-set";
import type { Workspace } from "@/lib/files/workspace";
import { removeTree } from "@/lib/storage/remove";
import { landAndKeep } from "./landing";

// A restore's row is its journal: it is written before the first file moves, and no run starts until it has landed.

const RENEW_MS = 1000;
export const LANDING_UNTIL = sql`now() + interval '10 seconds'`;

const readLanding = prebuilt((q) =>
  q
    .select({ id: restores.id })
    .from(restores)
    .innerJoin(undoPoints, eq(undoPoints.runId, restores.runId))
    .where(and(isNotNull(restores.landingUntil), eq(undoPoints.sessionId, sql.placeholder("sessionId")))),
);

export async function isRestoring(q: Queryable, sessionId: string): Promise<boolean> {
  return (await readLanding(q, { sessionId })).length > 0;
}

/** Whether the session's files are being moved into place, by a call or by a restore. */
export async function isLanding(q: Queryable, sessionId: string): Promise<boolean> {
  const landing = await q.$count(calls, and(eq(calls.sessionId, sessionId), eq(calls.stage, "landing")));
  return landing > 0 || isRestoring(q, sessionId);
}

export const STILL_LANDING = "This session's changes are still landing. Try again in a moment.";

export type Restore = typeof restores.$inferSelect;

/** Whether a turn has begun since, or a later restore of one of its files still stands. Either may rely on them. */
export async function isOvertaken(q: Queryable, sessionId: string, { id, changes }: Restore): Promise<boolean> {
  // Read again in the database, whose times are finer than a Date.
  const madeAt = sql`(select own.created_at from ${restores} own where own.id = ${id})`;
  const isLaterTurn = and(eq(runs.sessionId, sessionId), eq(runs.purpose, "turn"), gt(runs.createdAt, madeAt));
  if ((await q.$count(runs, isLaterTurn)) > 0) return true;
  const later = await q
    .select({ changes: restores.changes })
    .from(restores)
    .innerJoin(undoPoints, eq(undoPoints.runId, restores.runId))
    .where(and(eq(undoPoints.sessionId, sessionId), isNull(restores.undoneAt), gt(restores.createdAt, madeAt)));
  const paths = new Set(changes.map(({ path }) => path));
  return later.some((restore) => restore.changes.some(({ path }) => paths.has(path)));
}

/** If it throws, nothing has changed and the restore's row is gone. */
export async function landRestore(id: string, load: () => Promise<ChangeSet>, workspace: Workspace): Promise<void> {
  const row = and(eq(restores.id, id), isNotNull(restores.landingUntil));
  const renew = (): Promise<unknown> =>
    db()
      .update(restores)
      .set({ landingUntil: LANDING_UNTIL })
      .where(row)
      .catch(() => {});
  const timer = setInterval(renew, RENEW_MS);
  const failure = await load()
    .then((set) => landAndKeep(set, workspace, true))
    .then(
      () => null,
      (error: unknown) => ({ error }),
    )
    .finally(() => clearInterval(timer));
  await (failure ? db().delete(restores).where(row) : db().update(restores).set({ landingUntil: null }).where(row));
  await removeTree(changeSetPath(id));
  if (failure) throw failure.error;
}

/** Finishes the restores whose process died. `placeOf` gives a session's workspace. */
export async function finishAbandonedRestores(
  placeOf: (session: typeof sessions.$inferSelect) => Promise<Workspace>,
): Promise<void> {
  const claimed = await db()
    .update(restores)
    .set({ landingUntil: LANDING_UNTIL })
    .where(lt(restores.landingUntil, sql`now()`))
    .returning({ id: restores.id, runId: restores.runId });
  for (const { id, runId } of claimed) {
    const [found] = await db()
      .select({ session: sessions })
      .from(undoPoints)
      .innerJoin(sessions, eq(sessions.id, undoPoints.sessionId))
      .where(eq(undoPoints.runId, runId));
    if (!found) continue;
    await landRestore(id, () => loadChangeSet(changeSetPath(id)), await placeOf(found.session)).catch(
      (error: unknown) => log().warn({ error, id }, "an abandoned restore was taken back"),
    );
  }
}
