import { lstatSync, mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { homePath } from "@/lib/base/config";
import { inParentOf, makeFolder, unless } from "@/lib/files/pinned-folder";
import type { ShownPath } from "@/lib/sandbox/command";
import { realHomePath } from "@/lib/sandbox/paths";

const IN_SANDBOX = "/sandbox/cache";

/** Where package managers keep their downloads in a home. Their settings and logins lie elsewhere, and do not last. */
const CACHED = {
  common: ".cache",
  npm: ".npm",
  yarn: ".yarn/berry/cache",
  bun: ".bun/install/cache",
  cargo: ".cargo/registry",
  go: "go/pkg/mod",
  maven: ".m2/repository",
  nuget: ".nuget/packages",
};

export const cachePath = (userId: string, workspaceId: string): string => homePath("caches", userId, workspaceId);

/**
 * Leads a session's home to the cache of its owner and workspace. By links, because a mount below the home could be
 * sent elsewhere by a command that swaps a folder above it.
 */
export async function openCache(
  { userId, sessionId, workspaceId }: { userId: string; sessionId: string; workspaceId: string },
  sandboxed: boolean,
): Promise<ShownPath> {
  const path = cachePath(userId, workspaceId);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  for (const name of Object.keys(CACHED)) makeFolder(join(path, name), "EACCES");
  // Retention goes by this time.
  utimesSync(path, new Date(), new Date());
  await linkHome(realHomePath("sessions", sessionId, "home"), sandboxed ? IN_SANDBOX : path);
  return { path, mountedAt: IN_SANDBOX };
}

/** Whatever a command has put in a link's place stays. */
async function linkHome(home: string, cache: string): Promise<void> {
  if (lstatSync(join(/* turbopackIgnore: true */ home, CACHED.npm), { throwIfNoEntry: false })) return;
  for (const [name, place] of Object.entries(CACHED)) {
    await inParentOf(home, place, async (folder, entry) => symlinkSync(join(cache, name), folder.pathOf(entry)), {
      create: true,
    }).catch(unless("EEXIST", "ENOTDIR", "ELOOP", "EACCES"));
  }
}
