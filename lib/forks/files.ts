import { existsSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { db } from "@/db/client";
import type { ArtifactRow } from "@/lib/storage/artifacts";
import type { UndoPoint } from "@/lib/undo/points";
import { clonedCommitPath } from "@/lib/workspaces/clone";
import { workspaceOf } from "@/lib/workspaces/workspaces";
import type { Copy } from "./copy";
import { copyFolder, removeWithheld } from "./folder";
import { rewind } from "./rewind";
import { type CopiedUploads, copyArtifacts, copyOutputs, copyUndoPoints, copyUploads } from "./stored";

/** What was put on disk for a fork, with the source's rows for it, and the paths that are not as they were. */
export interface CopiedFiles {
  hasFolder: boolean;
  artifacts: ArtifactRow[];
  uploads: CopiedUploads;
  undoPoints: UndoPoint[];
  withheld: string[];
  unreadable: string[];
  notRewound: string[];
}

export async function privateRootOf(id: string, userId: string): Promise<string> {
  return (await workspaceOf(db(), { id, userId, workspaceId: null })).root;
}

export async function copyFiles(copy: Copy): Promise<CopiedFiles> {
  const { folder, draftId } = copy;
  const uploads = await copyUploads(copy);
  const { kept: artifacts, withheld } = await copyArtifacts(copy);
  await copyOutputs(copy);
  if (!folder || !existsSync(folder.root))
    return { hasFolder: false, artifacts, uploads, undoPoints: [], withheld, unreadable: [], notRewound: [] };

  const root = await privateRootOf(draftId, copy.userId);
  const unreadable = await copyFolder(folder.root, root);
  if (folder.kind === "git") await copyFile(clonedCommitPath(folder.sessionId), clonedCommitPath(draftId));
  const notRewound = await rewind(copy, folder, root, new Set(uploads.attached.map(({ path }) => path)));
  const removed = await removeWithheld(copy, root);
  const isThere = (path: string): boolean => !removed.some((gone) => `${path}/`.startsWith(`${gone}/`));
  return {
    hasFolder: true,
    artifacts,
    uploads,
    undoPoints: await copyUndoPoints(copy, folder),
    withheld: [...new Set([...removed, ...withheld])],
    unreadable: unreadable.filter(isThere),
    notRewound: notRewound.filter(isThere),
  };
}
