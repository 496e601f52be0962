import { setImmediate } from "node:timers/promises";

const SLICE_MS = 8;

/**
 * Work on thousands of small files uses blocking calls, which are several times faster than trips through the thread
 * pool. Awaiting the function that this gives between them lets other runs, and Stop, have their turn.
 */
export function pacer(): () => Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() < sliceEnd) return;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  };
}
