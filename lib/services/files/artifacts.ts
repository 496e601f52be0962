import { open } from "node:fs/promises";
import { and, desc, eq, or, type SQL } from "drizzle-orm";
import { db } from "@/db/client";
import { artifacts } from "@/db/schema/files";
import { sessions } from "@/db/schema/sessions";
import type { Location } from "@/lib/files/confine";
import { policyContextFor } from "@/lib/gate/session-context";
import type { PolicyContext } from "@/lib/policy/types";
import type { Actor, PageQuery } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import { type ArtifactList, type DownloadQuery, SECRETS_HEADER } from "@/lib/protocol/files";
import type { SessionRow } from "@/lib/runs/sessions";
import { visibleSession } from "@/lib/services/sessions/access";
import { type ArtifactRow, artifactPath, artifactRows, artifactStands, toArtifact } from "@/lib/storage/artifacts";
import { requireReadable } from "./access";
import { responseWithoutSecrets } from "./secrets";

/** Oldest first, with every version. */
export async function listArtifacts(actor: Actor, sessionId: string, query: PageQuery): Promise<ArtifactList> {
  const session = await visibleSession(db(), actor, sessionId);
  const all = await artifactRows(db(), session.id);
  const start = all.findIndex(({ id }) => id === query.cursor) + 1;
  if (query.cursor && start === 0) throw new AppError("validation", "cursor: not one that this list gave out");
  const page = all.slice(start, start + query.limit);
  const more = start + page.length < all.length;
  return { artifacts: page.map(toArtifact), next_cursor: (more && page.at(-1)?.id) || null };
}

/** Null if the person may see no such artifact. One from an undone turn is its owner's alone. */
export function downloadArtifact(
  actor: Actor,
  id: string,
  query: DownloadQuery,
  request: Request,
): Promise<Response | null> {
  const visible = or(eq(sessions.userId, actor.id), and(eq(sessions.shared, true), artifactStands));
  return downloadNewest(actor, and(eq(artifacts.id, id), visible), query, request);
}

/** The newest with this path in any of the person's own sessions, or null. */
export function downloadArtifactByPath(
  actor: Actor,
  path: string,
  query: DownloadQuery,
  request: Request,
): Promise<Response | null> {
  return downloadNewest(
    actor,
    and(eq(artifacts.path, path), eq(sessions.userId, actor.id), artifactStands),
    query,
    request,
  );
}

async function downloadNewest(
  actor: Actor,
  condition: SQL | undefined,
  query: DownloadQuery,
  request: Request,
): Promise<Response | null> {
  const [found] = await db()
    .select({ artifact: artifacts, session: sessions })
    .from(artifacts)
    .innerJoin(sessions, eq(sessions.id, artifacts.sessionId))
    .where(condition)
    // A fork's copy is stored later than its original, and is no newer.
    .orderBy(desc(artifacts.createdAt), desc(artifacts.position))
    .limit(1);
  if (!found) return null;
  const { artifact, session } = found;
  requireReadable(await policyOf(session), locationOf(artifact));
  const { filename, contentType, sha256: etag } = artifact;
  const file = await open(artifactPath(artifact));
  // A value may have become a secret since the file was attached.
  const response = await responseWithoutSecrets(actor, session, request, {
    file,
    filename,
    contentType,
    etag,
    ...query,
  });
  for (const name of artifact.maskedSecrets) response.headers.append(SECRETS_HEADER, name);
  return response;
}

/** An artifact outlives its workspace. Once that is gone, its recorded paths are checked against the rules. */
export function policyOf(session: SessionRow): Promise<PolicyContext> {
  return policyContextFor(db(), session).catch(() => policyContextFor(db(), { ...session, workspaceId: null }));
}

export function locationOf({ path, realPath }: ArtifactRow): Location {
  return { written: path, real: realPath };
}
