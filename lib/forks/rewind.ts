import { lutimesSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { posix } from "node:path";
import { db } from "@/db/client";
import { contentOf, hasContent } from "@/lib/changes/contents";
import { removeEntry, writeEntry } from "@/lib/changes/tree";
import { inParentOf, PinnedFolder, unless, unlessAbsent } from "@/lib/files/pinned-folder";
import { onDisk } from "@/lib/files/raw-names";
import type { Workspace } from "@/lib/files/workspace";
import { uploadedPaths } from "@/lib/storage/uploads";
import { changesSince } from "./changes-since";
import type { Copy } from "./copy";
import { visitFolder } from "./folder";

/** Makes the copy at `root` as the source was at the fork's moment. Gives the paths that could not be put back. */
export async function rewind(copy: Copy, source: Workspace, root: string, sent: Set<string>): Promise<string[]> {
  const since = await changesSince(copy, root);
  const [done, lost] = [new Set<string>(), new Set<string>()];
  for (const { path, change } of since.leftOut) {
    if (change === "added") await removeAt(root, path);
    else if (change) lost.add(path);
  }
  for (const { path, before } of since.changes) {
    const isKept = !before || hasContent(source, before);
    (isKept ? done : lost).add(path);
    if (isKept) await removeAt(root, path);
  }
  for (const path of since.newFolders.toSorted().toReversed()) await removeIfEmpty(root, path);
  for (const { path } of since.oldFolders)
    (await PinnedFolder.open(root, path, { create: true }).catch(unlessAbsent))?.close();
  for (const { path, before } of since.changes) {
    if (!before || lost.has(path)) continue;
    const write = async (folder: PinnedFolder, name: string): Promise<true> => {
      await writeEntry(folder, name, before, contentOf(source, before));
      lutimesSync(onDisk(folder.pathOf(name)), copy.moment, copy.moment);
      return true;
    };
    if (!(await inParentOf(root, path, write, { create: true }).catch(unlessAbsent))) lost.add(path);
  }
  await removeLaterUploads(source, root, sent);
  return [...new Set([...lost, ...(await changedAfter(root, copy.moment, done))])];
}

function removeAt(root: string, path: string): Promise<unknown> {
  return inParentOf(root, path, removeEntry).catch(unlessAbsent);
}

function removeIfEmpty(root: string, path: string): Promise<unknown> {
  return inParentOf(root, path, (folder, name) => rmdir(onDisk(folder.pathOf(name))))
    .catch(unless("ENOTEMPTY"))
    .catch(unlessAbsent);
}

/** Uploads are placed before a turn's first step, so no undo point lists them. */
async function removeLaterUploads({ sessionId }: Workspace, root: string, sent: Set<string>): Promise<void> {
  for (const path of await uploadedPaths(db(), sessionId)) {
    if (sent.has(path)) continue;
    await removeAt(root, path);
    await removeIfEmpty(root, posix.dirname(path));
  }
}

/** Finds what undo does not see, such as ignored folders, a background command's files and a direct command's commits. */
async function changedAfter(root: string, moment: Date, rewound: Set<string>): Promise<string[]> {
  const found = new Set<string>();
  await visitFolder(root, ({ path, stats }) => {
    if (stats.isDirectory() || rewound.has(path) || Math.floor(stats.mtimeMs) <= moment.getTime()) return;
    // Git writes to its folder even when it only looks.
    const [, gitFolder, inGit] = /^(.*?(?:^|\/)\.git)\/(.*)/s.exec(path) ?? [];
    if (!gitFolder) found.add(path);
    else if (inGit?.startsWith("refs/")) found.add(gitFolder);
  });
  return [...found];
}
