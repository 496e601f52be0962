import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { homePath } from "@/lib/base/config";
import { PlainError } from "@/lib/base/plain-error";
import { removeTree } from "@/lib/storage/remove";
import { onExit } from "./lifetime";

/** The folder of a backup that holds the tables. All else in it is from HOLDPOINT_HOME. */
export const DATABASE_FOLDER = "database";

const STAGING_PREFIX = ".staging-";
/**
 * The cluster is saved as tables instead, `staging` is scratch, and `caches` can be fetched again. `.env` describes a
 * machine: restored elsewhere, it could name a live database.
 */
const NOT_SAVED = ["postgres", "staging", "caches", ".env", "lost+found", DATABASE_FOLDER];

/** The names in a home that a backup holds and a restore replaces. */
export async function savedNames(home: string): Promise<string[]> {
  return (await readdir(home)).filter((name) => !NOT_SAVED.includes(name) && !name.startsWith(STAGING_PREFIX));
}

/** Inside the home, where there is room, and from where files can be renamed into place. It lasts until exit. */
export async function stagingFolder(): Promise<string> {
  const folder = await mkdtemp(homePath(STAGING_PREFIX));
  onExit(() => removeTree(folder));
  return folder;
}

/** The system's tar, because workspaces hold links, modes and file names that only it keeps exactly. */
export async function tar(args: string[]): Promise<{ code: number | null; complaint: string }> {
  const child = spawn("tar", args, { stdio: ["ignore", "ignore", "pipe"], env: { ...process.env, LC_ALL: "C" } });
  onExit(() => child.kill());
  const [[code], complaint] = await Promise.all([once(child, "close"), text(child.stderr)]).catch(() => {
    throw new PlainError("Backups need the tar program, which is not on PATH.");
  });
  return { code, complaint: complaint.trim() };
}
