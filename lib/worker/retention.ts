import { randomUUID } from "node:crypto";
import { lstat, mkdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { and, eq, gt, isNull, lt, min, notExists, or, type SQL, sql } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { users } from "@/db/schema/accounts";
import { uploads } from "@/db/schema/files";
import { calls, runs, sessions } from "@/db/schema/sessions";
import { workspaces } from "@/db/schema/workspaces";
import { transaction } from "@/db/transaction";
import { homePath, sessionPath } from "@/lib/base/config";
import { log } from "@/lib/base/log";
import { pruneDeliveryLog } from "@/lib/deliveries/queue";
import { appendEvent } from "@/lib/events/append";
import { unlessAbsent } from "@/lib/files/pinned-folder";
import { idSchema } from "@/lib/protocol/common";
import { sessionsWithBackgroundCommands } from "@/lib/runs/background";
import { lockSession } from "@/lib/runs/sessions";
import { pruneFirings } from "@/lib/schedules/schedules";
import { readSettings } from "@/lib/settings/settings";
import { storedIds, storedNames } from "@/lib/storage/listing";
import { removeTree, removeUnusedUploads } from "@/lib/storage/remove";
import { collectGarbage } from "@/lib/undo/garbage";
import { cachePath } from "@/lib/workspaces/caches";
import { finishMoveToProject, removeProjectFiles } from "@/lib/workspaces/project-folder";
import { findUsable } from "@/lib/workspaces/workspaces";

const DAY_MS = 24 * 60 * 60 * 1000;
/** Bytes are written before their row, so young ones with no row may be about to get one. */
const GRACE_MS = DAY_MS;
const KEPT_PART = "artifacts";
const CACHE_DAYS = 30;

/** Frees the disk of what nothing refers to, and of the working files of sessions idle past `retention_days`. */
export async function applyRetention(): Promise<void> {
  await removeUnusedUploads();
  await pruneFirings();
  await pruneDeliveryLog();
  await removeOrphans("sessions", sessions);
  await removeOrphans("uploads", uploads);
  await removeOrphans("changes", calls);
  await removeOrphans("staging", calls);
  await removeOrphans("projects", workspaces);
  await finishDeletingProjects();
  const { retention_days: days } = await readSettings(db());
  if (days !== null) await clearIdleSessions(days);
  await removeIdleCaches(Math.min(days ?? CACHE_DAYS, CACHE_DAYS));
  await collectGarbage();
}

/** After a crash, or a command that was still writing when its project was deleted. */
async function finishDeletingProjects(): Promise<void> {
  const present = new Set(await storedNames(homePath("projects")));
  const isDeleted = and(eq(workspaces.kind, "project"), eq(workspaces.removed, true));
  for (const { id } of await db().select({ id: workspaces.id }).from(workspaces).where(isDeleted)) {
    if (present.has(id)) await removeProjectFiles(id);
  }
}

/** Also those of a workspace that their person can no longer use. */
async function removeIdleCaches(days: number): Promise<void> {
  for (const userId of await storedIds(homePath("caches"))) {
    for (const workspaceId of await storedIds(homePath("caches", userId))) {
      const path = cachePath(userId, workspaceId);
      const isUsable = await findUsable(db(), userId, workspaceId);
      const stats = await lstat(path).catch(unlessAbsent);
      if (!stats || (isUsable && stats.mtimeMs > Date.now() - days * DAY_MS)) continue;
      // Moved first, so that a command that starts now finds no half of a package.
      const aside = cachePath(userId, randomUUID());
      await rename(path, aside).catch(unlessAbsent);
      await removeTree(aside);
    }
  }
}

async function clearIdleSessions(days: number): Promise<void> {
  for (const { id } of await db().select({ id: sessions.id }).from(sessions).where(idleFor(days))) {
    await clearSession(id, days).catch((error: unknown) =>
      log().warn({ error, id }, "a session's files were not cleared"),
    );
  }
}

async function removeOrphans(
  folder: string,
  table: typeof sessions | typeof uploads | typeof calls | typeof workspaces,
): Promise<void> {
  // Files older than this database belong to another, as when DATABASE_URL is set by mistake, so they are kept.
  const { founded } = onlyRow(
    await db()
      .select({ founded: min(users.createdAt) })
      .from(users),
  );
  if (!founded) return;
  const names = (await storedNames(homePath(folder))).filter((name) => idSchema.safeParse(name.slice(0, 36)).success);
  const isNamed = sql`${table.id} = any(string_to_array(${names.map((name) => name.slice(0, 36)).join()}, ',')::uuid[])`;
  const known = new Set((await db().select({ id: table.id }).from(table).where(isNamed)).map((row) => row.id));
  for (const name of names) {
    if (known.has(name)) continue;
    const path = homePath(folder, name);
    const stats = await lstat(path).catch(unlessAbsent);
    if (stats && stats.mtime > founded && stats.mtimeMs < Date.now() - GRACE_MS) await removeTree(path);
  }
}

function idleFor(days: number): SQL | undefined {
  const cutoff = sql`now() - make_interval(days => ${days})`;
  const liveOrRecent = and(eq(runs.sessionId, sessions.id), or(isNull(runs.endedAt), gt(runs.endedAt, cutoff)));
  return and(lt(sessions.updatedAt, cutoff), notExists(db().select().from(runs).where(liveOrRecent)));
}

/** The files are moved aside under the session's lock, so a run that starts now finds all of them or none. */
async function clearSession(sessionId: string, days: number): Promise<void> {
  if ((await workingParts(sessionId)).length === 0) return;
  const aside = homePath("sessions", randomUUID());
  await transaction(async (tx) => {
    await finishMoveToProject(await lockSession(tx, sessionId));
    const stillIdle = await tx.$count(sessions, and(eq(sessions.id, sessionId), idleFor(days)));
    const parts = await workingParts(sessionId);
    if (!stillIdle || parts.length === 0 || (await sessionsWithBackgroundCommands(tx)).includes(sessionId)) return;
    await mkdir(aside);
    for (const part of parts) await rename(sessionPath(sessionId, part), join(aside, part));
    await tx.update(sessions).set({ setupDue: true }).where(eq(sessions.id, sessionId));
    const text = `This session's private files and stored outputs were removed after its ${days}-day retention period.`;
    appendEvent(tx, { sessionId, runId: null }, "notice", { level: "info", text });
  });
  await removeTree(aside);
}

async function workingParts(sessionId: string): Promise<string[]> {
  return (await storedNames(sessionPath(sessionId))).filter((name) => name !== KEPT_PART);
}
