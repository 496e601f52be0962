const SINGLETONS = Symbol.for("holdpoint.singletons");

const shared = globalThis as { [SINGLETONS]?: Map<string, unknown> };
const made = shared[SINGLETONS] ?? new Map<string, unknown>();
shared[SINGLETONS] = made;

/** One lazily made value a process. Next evaluates a module once per bundle, so a module variable is not enough. */
export function singleton<T>(name: string, create: () => T): () => T {
  return () => {
    if (!made.has(name)) made.set(name, create());
    return made.get(name) as T;
  };
}

/** Lets one process serve test file after test file. So state that a test could meet again belongs in a singleton. */
export function forgetSingletons({ except }: { except: string[] }): void {
  for (const name of made.keys()) if (!except.includes(name)) made.delete(name);
}
