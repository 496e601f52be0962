import { randomUUID } from "node:crypto";
import { chmod, link, lstat, readdir, rename, rm } from "node:fs/promises";
import { posix } from "node:path";
import { db } from "@/db/client";
import { transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { codeOf } from "@/lib/base/plain-error";
import { type Location, locate, relativePath } from "@/lib/files/confine";
import { denialOf, reasonToWithhold } from "@/lib/files/denied";
import { inParentOf, type PinnedFolder, unlessAbsent } from "@/lib/files/pinned-folder";
import type { Workspace } from "@/lib/files/workspace";
import { explainFor, statEntry } from "@/lib/files/workspace-files";
import { pathAsks } from "@/lib/policy/paths";
import type { PolicyContext } from "@/lib/policy/types";
import type { Actor } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import type { FolderListing, ProjectFileQuery, ProjectUpload, ProjectUploadQuery } from "@/lib/protocol/files";
import { refuseAs } from "@/lib/services/failures";
import { pathRulesFor } from "@/lib/services/files/access";
import { listFolderIn, openForDownload, type Place } from "@/lib/services/files/files";
import { requireDiskSpace } from "@/lib/storage/disk";
import { fileResponse } from "@/lib/storage/download";
import { receiveFile } from "@/lib/storage/multipart";
import { removeTree } from "@/lib/storage/remove";
import { noteByHand } from "@/lib/undo/by-hand";
import { makeProjectFolder, projectFolder } from "@/lib/workspaces/project-folder";
import { findUsable } from "@/lib/workspaces/workspaces";

// The audit log says who changed a project's files and when, but not their names: admins read it.

type Project = Place & { id: string; name: string };

async function openProject(actor: Actor, wanted: string): Promise<Project> {
  const row = await findUsable(db(), actor.id, wanted);
  if (row?.kind !== "project") throw notFound("project");
  const { id, name, readOnly } = row;
  await makeProjectFolder(id);
  const workspace: Workspace = {
    sessionId: "",
    id,
    kind: "directory",
    project: true,
    root: projectFolder(id),
    readOnly,
  };
  return { id, name, workspace, policy: await pathRulesFor(actor.id, null, workspace) };
}

async function openProjectToChange(actor: Actor, id: string): Promise<Project> {
  const project = await openProject(actor, id);
  if (project.workspace.readOnly) throw new AppError("forbidden", "This project is read-only.");
  return project;
}

/** Beside the projects, so that it is on their disk. Retention removes one that a crash leaves. */
const sparePath = (): string => projectFolder(randomUUID());

/** A link is replaced or deleted itself, so only the folders above it are followed. */
async function locateEntry({ workspace }: Place, path: string): Promise<Location> {
  const written = await Promise.resolve(path).then(relativePath).catch(refuseAs("validation"));
  if (!written) throw new AppError("validation", "path: name a file or a folder in the project");
  const parent = await locate(workspace, posix.dirname(written)).catch(refuseAs("validation"));
  return { written, real: posix.join(parent.real, posix.basename(written)) };
}

/** The page is no way round a rule that would stop the person's agent, or that needs someone else's word. */
function requireChangeable(policy: PolicyContext, location: Location, isFolder: boolean): void {
  const { written, real } = location;
  const reviewed = [written, real]
    .flatMap((path) => pathAsks("write", policy, path, isFolder))
    .find((rule) => rule.reviewers);
  const refusal =
    denialOf("write", policy, location, isFolder) ??
    (isFolder ? denialOf("read", policy, location, true) : reasonToWithhold(policy, location)) ??
    (reviewed && `Changing ${written} needs a reviewer, by the rule "${reviewed.pattern}". Ask for it in a session.`);
  if (refusal) throw new AppError("forbidden", refusal);
}

export async function listProjectFolder(actor: Actor, id: string, path: string): Promise<FolderListing> {
  return listFolderIn(await openProject(actor, id), path);
}

export async function downloadProjectFile(
  actor: Actor,
  id: string,
  { path, inline }: ProjectFileQuery,
  request: Request,
): Promise<Response> {
  return fileResponse(request, { ...(await openForDownload(await openProject(actor, id), path)), inline });
}

export async function uploadProjectFile(
  actor: Actor,
  id: string,
  { path: folder, replace }: ProjectUploadQuery,
  request: Request,
): Promise<ProjectUpload> {
  await Promise.all([openProjectToChange(actor, id), requireDiskSpace()]);
  const draft = sparePath();
  const { filename, byteSize: size, sha256 } = await receiveFile(request, draft);
  try {
    // Again, since an upload can take minutes.
    const project = await openProjectToChange(actor, id);
    const location = await locateEntry(project, posix.join(folder, filename));
    const path = location.written;
    requireChangeable(project.policy, location, false);
    await chmod(draft, 0o644);
    const place = async (parent: PinnedFolder, name: string): Promise<void> => {
      const target = parent.pathOf(name);
      const taken = new AppError("conflict", `There is a file named ${path} already.`, { taken: path });
      if (!replace && (await lstat(target).catch(unlessAbsent))) throw taken;
      await noteByHand(project.id, { path: location.real, sha256 });
      await (replace ? rename : link)(draft, target).catch((error: unknown) => {
        throw codeOf(error) === "EEXIST" ? taken : error;
      });
    };
    await inParentOf(project.workspace.root, location.real, place, { create: true })
      .catch(explainFor(path))
      .catch(refuseAs("validation"));
    const details = { id: project.id, name: project.name, size, replace };
    await transaction(async (tx) => audit(tx, { actor, action: "workspace.file_uploaded", details }));
    return { path, size };
  } finally {
    await rm(draft, { force: true });
  }
}

/** A folder goes whole or not at all. */
export async function deleteProjectFile(actor: Actor, id: string, path: string): Promise<void> {
  const project = await openProjectToChange(actor, id);
  const location = await locateEntry(project, path);
  const stats = await statEntry(project.workspace, location.real).catch(refuseAs("validation"));
  requireChangeable(project.policy, location, stats?.isDirectory() ?? false);
  if (!stats) throw notFound("file");
  const aside = sparePath();
  const moveAside = async (parent: PinnedFolder, name: string): Promise<void> => {
    if (stats.isDirectory()) await requireAllChangeable(project.policy, parent, name, location);
    await noteByHand(project.id, { path: location.real, sha256: null });
    await rename(parent.pathOf(name), aside);
  };
  await inParentOf(project.workspace.root, location.real, moveAside)
    .catch(explainFor(location.written))
    .catch(refuseAs("validation"));
  const details = { id: project.id, name: project.name, folder: stats.isDirectory() };
  await transaction(async (tx) => audit(tx, { actor, action: "workspace.file_deleted", details }));
  await removeTree(aside);
}

async function requireAllChangeable(
  policy: PolicyContext,
  parent: PinnedFolder,
  name: string,
  { written, real }: Location,
): Promise<void> {
  const folder = parent.child(name);
  try {
    for (const entry of await readdir(folder.pathOf("."), { withFileTypes: true })) {
      const location = { written: posix.join(written, entry.name), real: posix.join(real, entry.name) };
      requireChangeable(policy, location, entry.isDirectory());
      if (entry.isDirectory()) await requireAllChangeable(policy, folder, entry.name, location);
    }
  } finally {
    folder.close();
  }
}
