import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { PlainError } from "@/lib/base/plain-error";

const BATCH_TIMEOUT_MS = 5000;

/** Source text and not a file, so that it survives bundling. */
const THREAD = `
  import("node:worker_threads").then(({ parentPort, workerData: pattern }) => {
    parentPort.on("message", (texts) => {
      parentPort.postMessage(texts.flatMap((text, index) => (text.search(pattern) < 0 ? [] : index)));
    });
  });
`;

/** Gives the indexes of the texts that match. One call at a time. */
export type Match = (texts: string[]) => Promise<number[]>;

/**
 * Matches a model's pattern in another thread, since one that backtracks without end can be stopped in no other way.
 * Once `signal` fires, `match` finds nothing.
 */
export async function withPattern<T>(
  pattern: RegExp,
  signal: AbortSignal,
  work: (match: Match) => Promise<T>,
): Promise<T> {
  const thread = new Worker(THREAD, { eval: true, workerData: pattern, execArgv: [] });
  const match: Match = async (texts) => {
    if (texts.length === 0 || signal.aborted) return [];
    const giveUp = new AbortController();
    const abort = (): void => giveUp.abort();
    const timer = setTimeout(abort, BATCH_TIMEOUT_MS);
    signal.addEventListener("abort", abort);
    try {
      thread.postMessage(texts);
      const [indexes] = await once(thread, "message", { signal: giveUp.signal });
      return indexes;
    } catch {
      if (signal.aborted) return [];
      throw new PlainError("The pattern takes too long to match. Simplify it, and avoid nested repeats like (a+)+.");
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  };
  try {
    return await work(match);
  } finally {
    await thread.terminate();
  }
}
