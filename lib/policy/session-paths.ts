import { posix } from "node:path";
import { workspacePath } from "./path-pattern";
import type { PolicyContext } from "./types";

/** Where a sandboxed command finds the folders that are its session's own. */
export const SESSION_FOLDERS = { home: "/sandbox/home", tmp: "/tmp", skills: "/sandbox/skills" };

/** What names each of them with or without a sandbox. */
export const SESSION_VARIABLES = { home: "$HOME", tmp: "$TMPDIR", skills: "$SKILLS_DIR" };

export interface SessionPath {
  folder: keyof typeof SESSION_FOLDERS;
  /** Within that folder. */
  path: string;
}

/** Reads a path as a command would, if it lies in one of the session's own folders. */
export function asSessionPath(written: string, { sandboxed, workspaceRoots }: PolicyContext): SessionPath | null {
  const expanded = written
    .replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, SESSION_FOLDERS.home)
    .replace(/^(\$TMPDIR|\$\{TMPDIR\})(?=\/|$)/, SESSION_FOLDERS.tmp)
    .replace(/^(\$SKILLS_DIR|\$\{SKILLS_DIR\})(?=\/|$)/, SESSION_FOLDERS.skills);
  // With no sandbox, /tmp is the server's. A workspace's own path on the server may lie below it too.
  const isLiteral = expanded === written;
  if (isLiteral && (!sandboxed || workspacePath(written, workspaceRoots) !== null)) return null;
  for (const folder of ["home", "tmp", "skills"] as const) {
    const path = posix.isAbsolute(expanded) ? workspacePath(expanded, [SESSION_FOLDERS[folder]]) : null;
    if (path !== null) return { folder, path };
  }
  return null;
}
