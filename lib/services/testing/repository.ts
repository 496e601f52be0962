import { execFileSync } from "node:child_process";
import { type Files, writeFiles } from "@/lib/files/testing/scratch";
import { scratchFolder } from "@/lib/tools/testing/scratch-folder";

/** A git repository that lasts one test, with `files` as its one commit. */
export function makeRepository(files: Files) {
  const path = scratchFolder();
  const identity = ["-c", "user.name=Admin", "-c", "user.email=admin@example.com"];
  const git = (words: string[], input?: string) =>
    execFileSync("git", [...identity, ...words], { cwd: path, input, encoding: "utf8" });
  git(["init", "-q"]);
  writeFiles(path, files);
  git(["add", "-A"]);
  if (Object.keys(files).length) git(["commit", "-qm", "First"]);
  return { path, git };
}
