import { existsSync } from "node:fs";
import { lstat, rm } from "node:fs/promises";
import { join } from "node:path";
import { and, eq, inArray, isNotNull, min, type SQL } from "drizzle-orm";
import { db } from "@/db/client";
import { runs, sessions } from "@/db/schema/sessions";
import { origins, restores, undoPoints } from "@/db/schema/undo";
import { homePath } from "@/lib/base/config";
import { sessionContents, workspacePath } from "@/lib/changes/contents";
import { unlessAbsent } from "@/lib/files/pinned-folder";
import type { PathChange } from "@/lib/protocol/changes";
import { storedIds, storedNames } from "@/lib/storage/listing";
import { readSnapshot, removeSnapshot, undoFolder } from "./store";

/** Removes the kept contents that no undo point, restore, snapshot or note refers to any more. */
export async function collectGarbage(): Promise<void> {
  for (const id of await storedIds(homePath("workspaces"))) await collectWorkspaceGarbage(id);
  for (const id of await storedIds(homePath("sessions"))) {
    if (existsSync(sessionContents(id))) await collect(sessionContents(id), eq(sessions.id, id), []);
  }
}

export async function collectWorkspaceGarbage(id: string): Promise<void> {
  const isUser = eq(sessions.workspaceId, id);
  const latest = workspacePath(id, "latest.json");
  const users = await db().select({ id: sessions.id }).from(sessions).where(isUser);
  if (!users.some((session) => existsSync(undoFolder(session.id)))) await removeSnapshot(latest);
  await collect(workspacePath(id, "contents"), isUser, [latest]);
}

async function collect(store: string, isUser: SQL, snapshots: string[]): Promise<void> {
  const names = await storedNames(store);
  if (names.length === 0) return;
  const users = db().select({ id: sessions.id }).from(sessions).where(isUser);
  // Contents are kept before the row that names them is written, so what a live run may have kept is spared.
  const began = Date.now();
  const [live] = await db()
    .select({ since: min(runs.createdAt) })
    .from(runs)
    .where(and(inArray(runs.sessionId, users), eq(runs.status, "running")));
  const cutoff = Math.min(began, live?.since ? live.since.getTime() - 60_000 : began);

  const needed = new Set<string | undefined>();
  for (const { id } of await users) {
    for (const digest of await digestsOf(id)) needed.add(digest);
    for (const name of await storedNames(undoFolder(id)))
      if (name.endsWith(".json")) snapshots.push(join(undoFolder(id), name));
  }
  for (const path of snapshots) for (const { sha256 } of (await readSnapshot(path))?.files ?? []) needed.add(sha256);
  for (const name of names) {
    const stats = needed.has(name) ? null : await lstat(join(store, name)).catch(unlessAbsent);
    if (stats && stats.mtimeMs < cutoff) await rm(join(store, name), { force: true });
  }
}

/** None once retention has cleared the session's working files. */
async function digestsOf(sessionId: string): Promise<(string | undefined)[]> {
  if (!existsSync(undoFolder(sessionId))) return [];
  const ofSession = eq(undoPoints.sessionId, sessionId);
  const [points, restored, notes] = await Promise.all([
    db().select({ changes: undoPoints.changes }).from(undoPoints).where(ofSession),
    db()
      .select({ changes: restores.changes })
      .from(restores)
      .innerJoin(undoPoints, eq(undoPoints.runId, restores.runId))
      .where(ofSession),
    db()
      .select({ theirs: origins.theirs })
      .from(origins)
      .where(and(eq(origins.sessionId, sessionId), isNotNull(origins.theirs))),
  ]);
  const both = ({ before, after }: PathChange): (string | undefined)[] => [before?.sha256, after?.sha256];
  return [
    ...[...points, ...restored].flatMap(({ changes }) => changes.flatMap(both)),
    ...notes.map(({ theirs }) => theirs?.sha256),
  ];
}
