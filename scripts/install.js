import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { nodeProblem } from "../bin/node-version.js";
import { fail, ROOT, succeeds } from "./run.js";

export async function installIfMissing() {
  const problem = nodeProblem();
  if (problem) fail(problem);
  if (isInstalled()) return;
  console.log("Installing packages...");
  // No package needs its install script.
  const args = ["ci", "--include=dev", "--include=optional", "--ignore-scripts", "--loglevel=error"];
  // A global install from git builds through here, and its own settings are inherited.
  const here = ["--global=false", "--location=project", `--prefix=${ROOT}`];
  if (!(await succeeds("npm", [...args, ...here])))
    fail("The packages could not be installed: see npm's message above.");
}

function isInstalled() {
  const record = join(ROOT, "node_modules", ".package-lock.json");
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(ROOT, "package-lock.json"))).every(
    ([path, wanted]) =>
      path === "" || wanted.optional || wanted.devOptional || installed[path]?.version === wanted.version,
  );
}

function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, "utf8")).packages;
}
