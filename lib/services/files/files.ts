import type { FileHandle } from "node:fs/promises";
import { posix } from "node:path";
import { db } from "@/db/client";
import { type Location, locate, relativePath } from "@/lib/files/confine";
import { listFolder } from "@/lib/files/folders";
import type { Workspace } from "@/lib/files/workspace";
import { openFile, statEntry } from "@/lib/files/workspace-files";
import type { SessionContext } from "@/lib/gate/session-context";
import { pathDenier } from "@/lib/policy/paths";
import type { Actor } from "@/lib/protocol/common";
import { notFound } from "@/lib/protocol/errors";
import type { DownloadQuery, FileByPathQuery, FolderListing } from "@/lib/protocol/files";
import { refuseAs } from "@/lib/services/failures";
import { visibleSession } from "@/lib/services/sessions/access";
import type { Download } from "@/lib/storage/download";
import { contentTypeOf } from "@/lib/storage/names";
import { openWorkspaceFor, requireReadable } from "./access";
import { downloadArtifact, downloadArtifactByPath } from "./artifacts";
import { responseWithoutSecrets } from "./secrets";
import { downloadUpload } from "./uploads";

export async function downloadFile(
  actor: Actor,
  id: string,
  query: DownloadQuery,
  request: Request,
): Promise<Response> {
  const response =
    (await downloadArtifact(actor, id, query, request)) ?? (await downloadUpload(actor, id, query, request));
  if (!response) throw notFound("file");
  return response;
}

export async function downloadByPath(actor: Actor, query: FileByPathQuery, request: Request): Promise<Response> {
  if (query.session_id !== undefined) return downloadFromWorkspace(actor, query.session_id, query, request);
  const path = await Promise.resolve(query.path).then(relativePath).catch(refuseAs("validation"));
  const response = await downloadArtifactByPath(actor, path, query, request);
  if (!response) throw notFound("artifact");
  return response;
}

async function downloadFromWorkspace(
  actor: Actor,
  sessionId: string,
  { path, ...query }: FileByPathQuery,
  request: Request,
): Promise<Response> {
  const session = await visibleSession(db(), actor, sessionId);
  const opened = await openForDownload(await openWorkspaceFor(actor, session), path);
  return responseWithoutSecrets(actor, session, request, { ...opened, ...query });
}

/** A workspace, with the rules by which it is seen. */
export type Place = Pick<SessionContext, "workspace" | "policy">;

export async function openForDownload(
  { workspace, policy }: Place,
  path: string,
): Promise<Download & { file: FileHandle }> {
  const location = await locate(workspace, path).catch(refuseAs("validation"));
  requireReadable(policy, location);
  if (!(await exists(workspace, location))) throw notFound("file");
  const { file } = await openFile(workspace, location.real).catch(refuseAs("validation"));
  const filename = posix.basename(location.written);
  return { file, filename, contentType: contentTypeOf(filename) };
}

export async function listWorkspaceFolder(actor: Actor, sessionId: string, path: string): Promise<FolderListing> {
  return listFolderIn(await openWorkspaceFor(actor, await visibleSession(db(), actor, sessionId)), path);
}

/** What `read` deny rules cover is not listed. */
export async function listFolderIn({ workspace, policy }: Place, path: string): Promise<FolderListing> {
  const location = await locate(workspace, path).catch(refuseAs("validation"));
  requireReadable(policy, location, true);
  if (!(await exists(workspace, location))) {
    if (location.real) throw notFound("folder");
    // A session's folder is only made when its first run needs it.
    return { workspace_kind: workspace.kind, entries: [], omitted: 0 };
  }
  const denies = pathDenier("read", policy);
  const isShown = (name: string, isFolder: boolean): boolean => !denies(posix.join(location.real, name), isFolder);
  const listing = await listFolder(workspace, location.real, isShown).catch(refuseAs("validation"));
  return { workspace_kind: workspace.kind, ...listing };
}

async function exists(workspace: Workspace, { real }: Location): Promise<boolean> {
  return (await statEntry(workspace, real).catch(refuseAs("validation"))) !== null;
}
