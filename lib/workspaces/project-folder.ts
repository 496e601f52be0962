import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname } from "node:path";
import { sessionPath } from "@/lib/base/config";
import { workspacePath } from "@/lib/changes/contents";
import { unless } from "@/lib/files/pinned-folder";
import { realHomePath } from "@/lib/sandbox/paths";
import { removeTree } from "@/lib/storage/remove";

export const projectFolder = (id: string): string => realHomePath("projects", id);

/**
 * A project that is made from a session takes that session's id. Its folder moves only once the row is committed, so
 * whoever needs it next finishes a move that a crash cut short.
 */
export async function makeProjectFolder(id: string): Promise<void> {
  const folder = projectFolder(id);
  if (existsSync(folder)) return;
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  await rename(sessionPath(id, "workspace"), folder).catch(unless("ENOENT"));
  await mkdir(folder, { recursive: true, mode: 0o700 });
}

/** Call it before removing a session's files, among which a project's folder may still lie. */
export async function finishMoveToProject({
  id,
  workspaceId,
}: {
  id: string;
  workspaceId: string | null;
}): Promise<void> {
  if (workspaceId === id && existsSync(sessionPath(id, "workspace"))) await makeProjectFolder(id);
}

/** With the earlier versions that were kept for undo. */
export async function removeProjectFiles(id: string): Promise<void> {
  await removeTree(workspacePath(id));
  await removeTree(projectFolder(id));
}
