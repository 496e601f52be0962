import { db } from "@/db/client";
import type { Settings } from "@/lib/protocol/settings";
import { type Inventory, inventoryOf } from "@/lib/sandbox/inventory";
import { foldersAmong, workspaceSources } from "./workspaces";

/** What any session's commands find installed, with the folders that an admin has added. */
export async function sandboxInventory(settings: Pick<Settings, "sandbox_read_only_paths">): Promise<Inventory | null> {
  const addedFolders = settings.sandbox_read_only_paths;
  const sources = addedFolders.length > 0 ? await workspaceSources(db()) : [];
  return inventoryOf({ addedFolders, otherWorkspaces: foldersAmong(sources) });
}
