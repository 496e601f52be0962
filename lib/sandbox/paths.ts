import { closeSync, constants, openSync, readlinkSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { homePath } from "@/lib/base/config";
import { codeOf } from "@/lib/base/plain-error";

/** Linux's flag for naming a file without opening it, which Node does not export. */
export const O_PATH = 0o10000000;

/** True for the folder itself too. Both paths are absolute and normalised. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/**
 * A mount's source is looked up on the server, where a link swapped in by another command could lead anywhere. A
 * descriptor, once checked, cannot be swapped. Null for a path that is missing, out of reach or behind a link.
 */
export function openExactly(path: string): number | null {
  try {
    const fd = openSync(path, O_PATH | constants.O_NOFOLLOW);
    if (readlinkSync(`/proc/self/fd/${fd}`) === path) return fd;
    closeSync(fd);
    return null;
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP", "EACCES"].includes(String(codeOf(error)))) return null;
    throw error;
  }
}

/** Null for a path that is missing or out of reach. */
export function realPathOf(path: string): string | null {
  try {
    return realpathSync.native(path);
  } catch {
    return null;
  }
}

/** Confinement compares real paths, and HOLDPOINT_HOME may lie behind a link. */
export function realHomePath(...parts: string[]): string {
  return join(/* turbopackIgnore: true */ realPathOf(homePath()) ?? homePath(), ...parts);
}
