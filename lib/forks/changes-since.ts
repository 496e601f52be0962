import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, gt } from "drizzle-orm";
import { db } from "@/db/client";
import { runs } from "@/db/schema/sessions";
import { restores, undoPoints } from "@/db/schema/undo";
import { AppError } from "@/lib/protocol/errors";
import { liveRunOf } from "@/lib/runs/runs";
import { type Difference, NO_DIFFERENCE, unseenBy } from "@/lib/undo/compare";
import { differenceOf } from "@/lib/undo/points";
import { isLanding, STILL_LANDING } from "@/lib/undo/restores";
import { openSnapshotPath, readSnapshot, type Snapshot } from "@/lib/undo/store";
import type { Copy } from "./copy";
import { visitFolder } from "./folder";

const LANDING_WAIT = { tries: 100, pauseMs: 50 };

/**
 * All that the source is known to have changed after the fork's moment. Each path is listed once, with what it held
 * then as `before`. Ask once the copy at `root` is made, so that the answer covers what changed while it was.
 */
export async function changesSince({ source, lastEventId, moment }: Copy, root: string): Promise<Difference> {
  await landingsEnded(source.id);
  // Read before the undo points, since it is removed once they tell what it did.
  const live = await liveRunOf(db(), source.id);
  const open = live && (await readSnapshot(openSnapshotPath(source.id, live.id)));
  const points = await db()
    .select({ at: runs.createdAt, point: undoPoints })
    .from(undoPoints)
    .innerJoin(runs, eq(runs.id, undoPoints.runId))
    .where(and(eq(undoPoints.sessionId, source.id), gt(runs.firstEventId, lastEventId)));
  const restored = await db()
    .select({ at: restores.createdAt, changes: restores.changes })
    .from(restores)
    .innerJoin(undoPoints, eq(undoPoints.runId, restores.runId))
    .where(and(eq(undoPoints.sessionId, source.id), gt(restores.createdAt, moment)));

  const stretches = [
    ...points.map(({ at, point }) => ({ at, ...differenceOf(point) })),
    ...restored.map((restore) => ({ ...NO_DIFFERENCE, ...restore })),
  ].sort((a, b) => a.at.getTime() - b.at.getTime());
  return earliestOf(open && !open.problem ? [...stretches, await sinceSnapshot(open, root)] : stretches);
}

/** A landing moves files before its undo point lists them. */
async function landingsEnded(sessionId: string): Promise<void> {
  for (let tries = 0; await isLanding(db(), sessionId); tries++) {
    if (tries === LANDING_WAIT.tries) throw new AppError("conflict", STILL_LANDING);
    await sleep(LANDING_WAIT.pauseMs);
  }
}

/** A live run's direct commands are in no undo point yet, so any file may differ from the snapshot before them. */
async function sinceSnapshot(snapshot: Snapshot, root: string): Promise<Difference> {
  const changes: Difference["changes"] = snapshot.files.map((file) => ({ path: file.path, before: file, after: null }));
  const known = new Set([...snapshot.folders, ...snapshot.files.map(({ path }) => path)]);
  const isUnseen = unseenBy(snapshot, snapshot);
  const newFolders: string[] = [];
  await visitFolder(root, ({ path, stats }) => {
    if (known.has(path) || isUnseen(path)) return;
    if (stats.isDirectory()) newFolders.push(path);
    else changes.push({ path, before: null, after: null });
  });
  return { changes, newFolders, oldFolders: snapshot.folders.map((path) => ({ path, mode: 0o755 })), leftOut: [] };
}

function earliestOf(stretches: Difference[]): Difference {
  const all: Difference = { changes: [], newFolders: [], oldFolders: [], leftOut: [] };
  const [files, folders] = [new Set<string>(), new Set<string>()];
  const isFirst = (seen: Set<string>, path: string): boolean => !seen.has(path) && Boolean(seen.add(path));
  for (const { changes, newFolders, oldFolders, leftOut } of stretches) {
    for (const change of changes) if (isFirst(files, change.path)) all.changes.push(change);
    for (const item of leftOut) if (item.change && isFirst(files, item.path)) all.leftOut.push(item);
    for (const path of newFolders) if (isFirst(folders, path)) all.newFolders.push(path);
    for (const folder of oldFolders) if (isFirst(folders, folder.path)) all.oldFolders.push(folder);
  }
  return all;
}
