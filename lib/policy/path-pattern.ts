import { posix } from "node:path";
import ignore from "ignore";
import { boundedCache } from "./bounded-cache";
import type { PolicyRule } from "./types";

/** No system opens a longer path. */
const MAX_PATH_LENGTH = 4096;

/** The path within the workspace ("" for its root), or null when it lies outside. */
export function workspacePath(path: string, roots: readonly string[]): string | null {
  const isClimbing = (text: string): boolean => text === ".." || text.startsWith("../");
  const normal = posix.normalize(path).replace(/(?<=.)\/$/, "");
  if (!normal.startsWith("/") && !isClimbing(normal)) return normal === "." ? "" : normal;
  for (const root of roots) {
    const relative = posix.relative(root, posix.resolve(root, normal));
    if (!isClimbing(relative)) return relative;
  }
  return null;
}

/** The path for deny and ask rules, which also hold outside the workspace: `.ssh/` covers `~/.ssh/config`. */
export function restrictedPath(path: string, roots: readonly string[]): string {
  return workspacePath(path, roots) ?? posix.join("/", path).replace(/^\/|\/$/g, "");
}

/** A gitignore pattern for one folder of the workspace and all in it. */
export function folderPattern(folder: string): string {
  // A pattern that starts with /workspace/ is read from the root, so a folder of that name needs it twice.
  const anchor = folder.startsWith("workspace/") ? "/workspace/" : "/";
  return anchor + folder.replace(/[\\*?[\]]/g, "\\$&");
}

const compiler = (ignorecase: boolean) =>
  boundedCache(256 * 1024, (written) => {
    const pattern = written
      .replace(/^(\.|\/workspace)\//, "/")
      .replace(/^\/$/, "*")
      .replace(/^#/, "\\#");
    const literals = /[[\\]/.test(pattern) ? [] : pattern.trim().toLowerCase().split(/[*?/]/);
    const longest = literals.reduce((best, piece) => (piece.length > best.length ? piece : best), "");
    return { rules: ignore({ ignorecase }).add(pattern), longest, coversAll: /^\/?\*{1,2}$/.test(pattern) };
  });

// A file system may not tell `.ENV` from `.env`, so only allow rules mind the case.
const [anyCase, sameCase] = [compiler(true), compiler(false)];

/** Tests paths as `workspacePath` gives them. */
export function pathMatcher(rule: PolicyRule): (path: string, isDirectory: boolean) => boolean {
  if (rule.exact) {
    const own = posix.normalize(rule.pattern).replace(/\/$/, "").replace(/^\.$/, "");
    return (path) => path === own;
  }
  const { rules, longest, coversAll } = (rule.action === "allow" ? sameCase : anyCase)(rule.pattern);
  return (path, isDirectory) => {
    if (coversAll) return true;
    if (!path || path.length > MAX_PATH_LENGTH || !path.toLowerCase().includes(longest)) return false;
    // An instance remembers every path that it has seen, so a fresh one borrows the compiled pattern.
    return ignore({ allowRelativePaths: true })
      .add(rules)
      .ignores(isDirectory ? `${path}/` : path);
  };
}
