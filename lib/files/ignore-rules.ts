import ignore, { type Ignore } from "ignore";
import { decodeText } from "@/lib/protocol/text";
import type { PinnedFolder } from "./pinned-folder";
import { openIn, readStart, withFile } from "./workspace-files";

const MAX_FILE_BYTES = 256 * 1024;

/** The .gitignore files that apply in a folder, the nearest first. Each `prefix` is its own folder's path and a slash. */
export type IgnoreRules = readonly { prefix: string; patterns: Ignore }[];

export async function withRulesOf(folder: PinnedFolder, prefix: string, outer: IgnoreRules): Promise<IgnoreRules> {
  const bytes = await withFile(openIn(folder, ".gitignore"), (opened) => readStart(opened, MAX_FILE_BYTES)).catch(
    () => null,
  );
  const lines = (bytes && decodeText(bytes))?.split(/\r?\n/);
  if (!lines) return outer;
  const patterns = ignore({ ignorecase: false, allowRelativePaths: true }).add(lines.filter(isCheapToMatch));
  return [{ prefix, patterns }, ...outer];
}

export function isIgnored(rules: IgnoreRules, path: string, isFolder: boolean): boolean {
  for (const { prefix, patterns } of rules) {
    const { ignored, unignored } = patterns.test(path.slice(prefix.length) + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Patterns become regular expressions, and each further star multiplies the time that a failing match can take. */
function isCheapToMatch(pattern: string): boolean {
  const parts = pattern.split("/");
  return parts.filter((part) => part === "**").length <= 3 && parts.every((part) => part.split(/\*+/).length <= 4);
}
