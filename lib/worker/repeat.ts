import { setTimeout as sleep } from "node:timers/promises";
import { isDatabaseDown } from "@/db/failures";
import { log } from "@/lib/base/log";

export function reportTrouble(error: unknown): void {
  if (isDatabaseDown(error)) log().debug({ error }, "the database is away");
  else log().error({ error }, "background work failed");
}

/** Runs `task` now, and again `pauseMs` after each time it ends, whether or not it failed. Returns what stops it. */
export function repeat(pauseMs: number, task: () => Promise<unknown>): () => Promise<void> {
  const stopped = new AbortController();
  const loop = async (): Promise<void> => {
    while (!stopped.signal.aborted) {
      await task().catch(reportTrouble);
      await sleep(pauseMs, null, { signal: stopped.signal }).catch(() => null);
    }
  };
  const done = loop();
  return () => {
    stopped.abort();
    return done;
  };
}
