import { existsSync } from "node:fs";
import { headlessShell, systemChromium } from "./browser.js";
import { succeeds } from "./run.js";

const runs = (program, ...args) => succeeds(program, args, { stdio: "ignore" });

/** Only as root on Debian. */
export async function installTestPrograms() {
  if (process.getuid?.() !== 0 || !existsSync("/etc/debian_version")) return;
  await installDebianPackages([
    ...(systemChromium() ? [] : ["chromium"]),
    ...((await runs("bwrap", "--version")) ? [] : ["bubblewrap"]),
    ...((await runs("git", "--version")) ? [] : ["git"]),
    ...((await runs("curl", "--version")) ? [] : ["curl"]),
    ...((await runs("ps", "-A")) ? [] : ["procps"]),
    ...(existsSync("/usr/sbin/pgbouncer") ? [] : ["pgbouncer"]),
  ]);
  // Apart, because it only saves time, and a system that has no such package must still get the others.
  await installDebianPackages(headlessShell() ? [] : ["chromium-headless-shell"]);
}

async function installDebianPackages(names) {
  if (names.length === 0) return;
  console.log(`Installing with apt-get, for the tests: ${names.join(", ")}`);
  const options = { env: { DEBIAN_FRONTEND: "noninteractive" }, stdio: ["ignore", "ignore", "inherit"] };
  await succeeds("apt-get", ["update", "-qq"], options);
  await succeeds("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...names], options);
}

/** A sentence for each program that is still missing. */
export async function testProgramProblems() {
  return { browser: await browserProblem(), sandbox: await sandboxProblem() };
}

async function browserProblem() {
  if (headlessShell() ?? systemChromium()) return null;
  const { chromium } = await import("@playwright/test");
  if (existsSync(chromium.executablePath())) return null;
  console.log("There is no Chromium on PATH, so fetching Playwright's own...");
  if (await succeeds("playwright", ["install", "chromium"])) return null;
  return "Browser tests need Chromium: sudo apt-get install chromium";
}

async function sandboxProblem() {
  if (!(await runs("bwrap", "--version")))
    return "Sandbox tests need Linux and bubblewrap: sudo apt-get install bubblewrap";
  if (await runs("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true")) return null;
  return "Sandbox tests need bubblewrap, which is blocked here: `npm start -- doctor` gives the fix";
}
