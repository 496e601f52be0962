import { join } from "node:path";
import { and, eq, gte, inArray, isNotNull, isNull, ne, or, sql } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { backgroundCommands } from "@/db/schema/background";
import { attachments } from "@/db/schema/files";
import { calls, runs, sessions } from "@/db/schema/sessions";
import { restores, undoPoints } from "@/db/schema/undo";
import { workspaces } from "@/db/schema/workspaces";
import { isSameVersion } from "@/lib/changes/versions";
import type { Workspace } from "@/lib/files/workspace";
import type { PathChange } from "@/lib/protocol/changes";
import { isWithin } from "@/lib/sandbox/paths";
import { byHandSince } from "./by-hand";
import type { Difference } from "./compare";

/** What other sessions did in a shared directory during some time. Paths are absolute, since directories can nest. */
interface Activity {
  changes: Map<string, PathChange[]>;
  uploads: Set<string>;
  folders: Set<string>;
  /** One of them was writing in a way that leaves no exact record. */
  isUntraceable: boolean;
}

/** Takes out of what snapshots saw all that other sessions did since `since`. What cannot be told is marked as a conflict. */
export async function withoutColleagues(
  q: Queryable,
  workspace: Workspace,
  since: Date,
  seen: Difference,
): Promise<Difference> {
  if (workspace.kind !== "directory" || seen.changes.length + seen.newFolders.length === 0) return seen;
  const others = await activitySince(q, workspace, since);
  const byHand = workspace.project && workspace.id ? await byHandSince(workspace.id, since) : [];
  const changes = seen.changes.flatMap((change): PathChange[] => {
    const last = byHand.findLast(({ path }) => isWithin(path, change.path));
    if (last) return last.sha256 === (change.after?.sha256 ?? null) ? [] : [{ ...change, interleaved: true }];
    const path = join(workspace.root, change.path);
    // A turn's record also lists what it changed before this stretch began.
    const theirs = others.changes.get(path)?.filter(({ after }) => !isSameVersion(after, change.before)) ?? [];
    const isAllTheirs = ({ before, after, interleaved }: PathChange): boolean =>
      !interleaved && isSameVersion(before, change.before) && isSameVersion(after, change.after);
    if (theirs.some(isAllTheirs) || (!change.before && others.uploads.has(path))) return [];
    return [theirs.length > 0 || others.isUntraceable ? { ...change, interleaved: true } : change];
  });
  return {
    ...seen,
    changes,
    newFolders: seen.newFolders.filter((folder) => !others.folders.has(join(workspace.root, folder))),
  };
}

async function activitySince(
  q: Queryable,
  { id, project, root, sessionId }: Workspace,
  since: Date,
): Promise<Activity> {
  const directories = await q.select().from(workspaces).where(eq(workspaces.kind, "directory"));
  const overlapping = directories.filter(({ source }) => isWithin(source, root) || isWithin(root, source));
  const roots = new Map(project && id ? [[id, root]] : overlapping.map((row) => [row.id, row.source]));
  const isNeighbour = and(inArray(sessions.workspaceId, [...roots.keys()]), ne(sessions.id, sessionId));
  const neighbours = q.select({ id: sessions.id }).from(sessions).where(isNeighbour);
  const liveRuns = q.select({ id: runs.id }).from(runs).where(sql`${runs.status} in ('running', 'waiting')`);
  const isOpen = and(
    isNotNull(undoPoints.openedAt),
    or(isNull(undoPoints.sealedAt), sql`${undoPoints.sealedAt} < ${undoPoints.openedAt}`),
  );
  const { workspaceId } = sessions;

  // What is still under way is asked first: if it ends before the next question, it is on record by then.
  const unfinished = await Promise.all([
    q.$count(
      calls,
      and(inArray(calls.runId, liveRuns), eq(calls.stage, "landing"), inArray(calls.sessionId, neighbours)),
    ),
    q.$count(
      undoPoints,
      and(
        inArray(undoPoints.sessionId, neighbours),
        or(gte(undoPoints.sealedAt, since), and(isOpen, inArray(undoPoints.runId, liveRuns))),
      ),
    ),
    q.$count(
      backgroundCommands,
      and(
        inArray(backgroundCommands.sessionId, neighbours),
        or(eq(backgroundCommands.status, "running"), gte(backgroundCommands.endedAt, since)),
      ),
    ),
  ]);
  const [turns, restored, uploads] = await Promise.all([
    q
      .select({ workspaceId, changes: undoPoints.changes, newFolders: undoPoints.newFolders })
      .from(undoPoints)
      .innerJoin(sessions, eq(sessions.id, undoPoints.sessionId))
      .where(and(isNeighbour, gte(undoPoints.updatedAt, since))),
    q
      .select({ workspaceId, changes: restores.changes })
      .from(restores)
      .innerJoin(undoPoints, eq(undoPoints.runId, restores.runId))
      .innerJoin(sessions, eq(sessions.id, undoPoints.sessionId))
      .where(and(isNeighbour, or(gte(restores.createdAt, since), isNotNull(restores.landingUntil)))),
    q.select().from(attachments).where(inArray(attachments.sessionId, neighbours)),
  ]);

  const absolute = (row: { workspaceId: string | null }, path: string): string =>
    join(roots.get(row.workspaceId ?? "") ?? "", path);
  const changes = new Map<string, PathChange[]>();
  for (const row of [...turns, ...restored]) {
    for (const change of row.changes) {
      const path = absolute(row, change.path);
      changes.set(path, [...(changes.get(path) ?? []), change]);
    }
  }
  return {
    changes,
    uploads: new Set(uploads.map(({ workspaceRoot, path }) => join(workspaceRoot, path))),
    folders: new Set(turns.flatMap((row) => row.newFolders.map((path) => absolute(row, path)))),
    isUntraceable: unfinished.some((count) => count > 0),
  };
}
