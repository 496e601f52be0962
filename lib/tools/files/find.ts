import picomatch from "picomatch";
import { messageOf, PlainError } from "@/lib/base/plain-error";
import { refuseDenied } from "@/lib/files/denied";
import { type WalkEntry, walk } from "@/lib/files/walk";
import type { Workspace } from "@/lib/files/workspace";
import { explainFor, statEntry } from "@/lib/files/workspace-files";
import { pathDenier } from "@/lib/policy/paths";
import { withPattern } from "@/lib/tools/pattern-thread";
import type { ToolContext } from "@/lib/tools/tool";
import { placeOf, shownPath } from "./path";
import { Skipped } from "./skipped";

const MAX_FILES = 200_000;
const BATCH_SIZE = 5000;

export interface FoundFiles {
  /** The folder that `paths` start from. */
  within: Workspace;
  paths: string[];
  skipped: Skipped;
  /** There were too many files to look at them all. */
  partial: boolean;
  /** The path was that of a file, and not of a folder. */
  isOneFile?: boolean;
}

/**
 * The files at or below `path` that are neither ignored nor denied. `glob` is matched against the path from there,
 * and also from the workspace's root; without a slash, it matches a name at any depth.
 */
export async function findFiles(path: string, glob: string | null, context: ToolContext): Promise<FoundFiles> {
  const place = await placeOf(path, context);
  const { within, real: start } = place;
  const stats = await statEntry(within, start);
  refuseDenied("read", context.policy, place, stats?.isDirectory());
  if (!stats) throw new PlainError(`${path} does not exist.`);
  if (!stats.isDirectory()) return { within, paths: [start], skipped: new Skipped(), partial: false, isOneFile: true };

  const found = await listFiles(within, start, context).catch(explainFor(start));
  if (!glob) return found;
  const paths = await withPattern(globToRegExp(glob), context.cancel.signal, async (match) => {
    const matching: string[] = [];
    for (let at = 0; at < found.paths.length; at += BATCH_SIZE) {
      const batch = found.paths.slice(at, at + BATCH_SIZE);
      const fromStart = start ? await match(batch.map((file) => file.slice(start.length + 1))) : [];
      const hits = new Set([...fromStart, ...(await match(batch))]);
      matching.push(...batch.filter((_, index) => hits.has(index)));
    }
    return matching;
  });
  return { ...found, paths };
}

async function listFiles(within: Workspace, start: string, { policy, cancel }: ToolContext): Promise<FoundFiles> {
  const denies = pathDenier("read", policy);
  const reasonToSkip = (entry: WalkEntry): "hidden" | "ignored" | "link" | null => {
    if (denies(entry.path, entry.kind === "folder")) return "hidden";
    if (entry.isIgnored()) return "ignored";
    return entry.kind === "link" ? "link" : null;
  };
  const found = { within, paths: [] as string[], skipped: new Skipped() };
  const options = {
    enters: (folder: WalkEntry): boolean => !reasonToSkip(folder),
    onUnreadable: (path: string): void => found.skipped.add("unreadable", `${shownPath(within, path)}/`),
  };
  for await (const entry of walk(within.root, start, options)) {
    if (cancel.signal.aborted || found.paths.length === MAX_FILES) return { ...found, partial: true };
    const reason = reasonToSkip(entry);
    if (reason) found.skipped.add(reason, shownPath(within, entry.path) + (entry.kind === "folder" ? "/" : ""));
    else if (entry.kind === "file") found.paths.push(entry.path);
  }
  return { ...found, partial: false };
}

function globToRegExp(glob: string): RegExp {
  try {
    return picomatch.makeRe(glob.includes("/") ? glob : `**/${glob}`, { dot: true });
  } catch (error) {
    throw new PlainError(`${glob} is not a valid glob: ${messageOf(error)}`);
  }
}

export const PARTIAL_NOTE = "[Not every file was looked at. Give a narrower path.]";
export const IGNORED_HINT = "What .gitignore names is left out, unless path points into it.";
