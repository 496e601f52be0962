/** One lazily made value a process. Next evaluates a module once per bundle, so a module variable is not enough. */
export function singleton<T>(name: string, create: () => T): () => T {
  const key = Symbol.for(`holdpoint.${name}`);
  const store = globalThis as Record<symbol, T | undefined>;
  return () => {
    store[key] ??= create();
    return store[key];
  };
}
