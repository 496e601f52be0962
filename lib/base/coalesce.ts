/**
 * Makes a function that starts `work` at once when it is idle. Calls made while it is busy fold into one more pass.
 * The promise settles when no pass is left. `work` handles its own errors.
 */
export function coalesce(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | null = null;
  let again = false;
  async function drain(): Promise<void> {
    try {
      do {
        again = false;
        await work();
      } while (again);
    } finally {
      running = null;
    }
  }
  return () => {
    if (running) again = true;
    running ??= Promise.resolve().then(drain);
    return running;
  };
}
