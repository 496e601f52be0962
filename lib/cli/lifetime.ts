import { isDatabaseDown, wasCutShort } from "@/db/failures";
import { log } from "@/lib/base/log";
import { PlainError } from "@/lib/base/plain-error";
import { setThreadScript } from "@/lib/files/thread/pool";
import { isAppError } from "@/lib/protocol/errors";
import { keepEngineSmall } from "./engine";
import { terminal } from "./terminal";

type Cleanup = () => unknown;

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
const CLEANUP_TIMEOUT_MS = 15_000;
const cleanups: Cleanup[] = [];
let exiting = false;
let startingUp: Promise<unknown> = Promise.resolve();

/** Cleanups run last first, so that what a thing depends on outlives it. */
export function onExit(cleanup: Cleanup): void {
  cleanups.push(cleanup);
}

export function isExiting(): boolean {
  return exiting;
}

export async function exit(code: number): Promise<void> {
  if (exiting) return;
  exiting = true;
  await withinTimeout(() => startingUp);
  for (const cleanup of cleanups.toReversed()) await withinTimeout(cleanup);
  process.exit(code);
}

async function withinTimeout(step: Cleanup): Promise<void> {
  const timeout = new Promise((resolve) => setTimeout(resolve, CLEANUP_TIMEOUT_MS));
  try {
    await Promise.race([step(), timeout]);
  } catch (error) {
    log().warn({ error }, "a step of shutting down failed");
  }
}

/** Starts something that lasts until a signal. A signal during `start` waits for it, so nothing is left half started. */
export async function serve(start: () => Promise<void>): Promise<void> {
  for (const signal of SIGNALS) process.on(signal, () => exit(0));
  // A closed terminal or pipe must not cut the shutdown short.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  process.on("unhandledRejection", (error) => log().error({ error }, "unhandled rejection"));
  process.on("uncaughtException", (error) => {
    log().error({ error }, "uncaught exception");
    if (!wasCutShort(error)) void exit(1);
  });
  // From the bundle, whose parts all lie in one folder.
  setThreadScript(new URL("thread.js", import.meta.url));
  const starting = start();
  startingUp = starting.catch(() => {});
  await starting;
  keepEngineSmall();
}

/** Runs a command that ends by itself. */
export async function runOnce(command: () => Promise<void>): Promise<void> {
  for (const signal of SIGNALS) process.on(signal, () => exit(130));
  await command();
  await exit(0);
}

export function exitWithError(error: unknown): Promise<void> {
  if (!exiting) terminal.error(sentenceFor(error) ?? error);
  return exit(1);
}

/** Null for a fault of our own, where the stack trace is what helps. */
function sentenceFor(error: unknown): string | null {
  if (error instanceof PlainError || isAppError(error)) return error.message;
  return isDatabaseDown(error) ? "The database stopped answering: try again once it is back." : null;
}
