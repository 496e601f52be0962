import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const FIRST_RELEASE = "559d52f";

/** Builds a commit of this repository, once, and gives the command line of its `holdpoint`. */
export function buildRelease(commit: string): string[] {
  const folder = join(tmpdir(), `holdpoint-${process.getuid?.()}-${commit}`);
  const run = (cwd: string, program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd, stdio: "pipe", maxBuffer: 2 ** 26 });
  if (!existsSync(folder)) run(tmpdir(), "git", "clone", "--quiet", join(import.meta.dirname, "..", ".."), folder);
  run(folder, "git", "checkout", "--quiet", commit);
  run(folder, process.execPath, "scripts/prepare.js");
  return [process.execPath, join(folder, "bin", "holdpoint.js")];
}
