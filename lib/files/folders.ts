import { lstat, readdir } from "node:fs/promises";
import { posix } from "node:path";
import type { FolderEntry } from "@/lib/protocol/files";
import { PinnedFolder, unlessAbsent } from "./pinned-folder";
import { kindOf } from "./walk";
import type { Workspace } from "./workspace";
import { explainFor } from "./workspace-files";

const MAX_ENTRIES = 2000;
const collator = new Intl.Collator("en", { numeric: true });

/** One folder's entries, subfolders first, less those that `isShown` turns down. */
export async function listFolder(
  workspace: Workspace,
  path: string,
  isShown: (name: string, isFolder: boolean) => boolean,
): Promise<{ entries: FolderEntry[]; omitted: number }> {
  const folder = await PinnedFolder.open(workspace.root, path).catch(explainFor(path));
  try {
    const items = (await readdir(folder.pathOf("."), { withFileTypes: true }))
      .filter((item) => item.name !== ".git" && isShown(item.name, item.isDirectory()))
      .sort((a, b) => Number(b.isDirectory()) - Number(a.isDirectory()) || collator.compare(a.name, b.name));
    const entries = await Promise.all(
      items.slice(0, MAX_ENTRIES).map(async ({ name }) => {
        const stats = await lstat(folder.pathOf(name)).catch(unlessAbsent);
        const kind = stats && kindOf(stats);
        if (!stats || !kind) return [];
        return { name, path: posix.join(path, name), kind, size: stats.size, modified_at: stats.mtime.toISOString() };
      }),
    );
    return { entries: entries.flat(), omitted: Math.max(items.length - MAX_ENTRIES, 0) };
  } finally {
    folder.close();
  }
}
