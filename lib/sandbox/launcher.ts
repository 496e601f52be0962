import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { singleton } from "@/lib/base/singleton";
import { extraStream } from "./supervise";

// Starting a child copies this process's page tables, and takes longer than all that a small program then does. So a
// few shells are started ahead of time. They know nothing of any session, and end when this process does.

/** One for a command, and one to read its stage. */
const SPARES = 2;
/** Descriptors from 3 up that a spare has as pipes. */
const SPARE_PIPES = 8;
/** Until the work that follows a program's end is done. */
const REFILL_AFTER_MS = 50;

const AWAIT_SCRIPT = `IFS= read -rd '' || exit; eval "$REPLY"`;

const spares = singleton("spare shells", () => ({
  shells: [] as ChildProcess[],
  refill: undefined as NodeJS.Timeout | undefined,
}));

function startShell(extra: ("pipe" | number)[]): ChildProcess {
  return spawn("bash", ["--norc", "-c", AWAIT_SCRIPT], {
    cwd: "/",
    env: { PATH: process.env.PATH, NODE_ENV: "production" },
    stdio: ["pipe", "pipe", "pipe", ...extra],
    detached: true,
  });
}

/** A spare must not keep this process alive. */
function setWanted(shell: ChildProcess, isWanted: boolean): void {
  for (const handle of [shell, ...(shell.stdio as unknown as Socket[])]) handle[isWanted ? "ref" : "unref"]();
}

function refill(): void {
  const pool = spares();
  while (pool.shells.length < SPARES) {
    // The next launch meets the same failure, and reports it.
    const shell = startShell(Array(SPARE_PIPES).fill("pipe")).on("error", () => {});
    if (shell.pid === undefined) return;
    setWanted(shell, false);
    pool.shells.push(shell);
    shell.once("exit", () => {
      pool.shells = pool.shells.filter((other) => other !== shell);
    });
  }
}

/**
 * Runs a script in bash, in a process group of its own. `extra` are its descriptors from 3 up; it may have more, which
 * are pipes too. The caller destroys its streams.
 */
export function launch(script: string, extra: ("pipe" | number)[] = []): ChildProcess {
  const pool = spares();
  clearTimeout(pool.refill);
  const fitsSpare = extra.length <= SPARE_PIPES && extra.every((each) => each === "pipe");
  const spare = fitsSpare ? pool.shells.shift() : undefined;
  if (spare) setWanted(spare, true);
  const shell = spare ?? startShell(extra);
  if (shell.pid === undefined) return shell;
  extraStream(shell, 0).write(`${script}\0`);
  return shell.once("exit", () => {
    clearTimeout(pool.refill);
    pool.refill = setTimeout(refill, REFILL_AFTER_MS).unref();
  });
}
