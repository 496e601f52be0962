import { asGitignore, folderPattern, pathRules, restrictedPath } from "./path-pattern";
import { indexOf } from "./rule-index";
import type { PolicyContext, PolicyRule } from "./types";

/** Makes a function that gives the deny rule, if any, which covers a path in the workspace. */
export function pathDenier(
  kind: "read" | "write",
  context: PolicyContext,
): (relativePath: string, isDirectory?: boolean) => PolicyRule | null {
  const denies = indexOf(context).byKind[kind].filter((rule) => rule.action === "deny");
  if (!denies.length) return () => null;
  const covering = pathRules(denies);
  return (relativePath, isDirectory = false) =>
    covering(restrictedPath(relativePath, context.workspaceRoots), isDirectory)[0] ?? null;
}

/** The ask rules that cover the reading of a path in the workspace. */
export function readAsks(context: PolicyContext, relativePath: string, isDirectory = false): PolicyRule[] {
  return pathAsks("read", context, relativePath, isDirectory);
}

export function pathAsks(
  kind: "read" | "write",
  context: PolicyContext,
  relativePath: string,
  isDirectory = false,
): PolicyRule[] {
  const path = restrictedPath(relativePath, context.workspaceRoots);
  return indexOf(context)
    .forPath(kind, path, isDirectory)
    .filter((rule) => rule.action === "ask");
}

/** The patterns, as in .gitignore, of the rules that hide files. */
export function hidingPatterns(context: PolicyContext): string[] {
  return indexOf(context)
    .byKind.read.flatMap(({ action, exact, pattern }) =>
      action === "deny" ? (exact ? folderPattern(pattern) : pattern) : [],
    )
    .map(asGitignore);
}

export function hasPathDenies(context: PolicyContext): boolean {
  const { read, write } = indexOf(context).byKind;
  return [...read, ...write].some((rule) => rule.action === "deny");
}
