import { detach } from "./lines";

const MAX_KEYS = 5000;

/** Counts how often each key occurs, and remembers what came with it first. Keys past the first thousands read as new. */
export class Census<T> {
  readonly #entries = new Map<string, { count: number; first: T }>();

  /** `first` is called only for a key that is now remembered. Returns the key's count so far. */
  add(key: string, first: () => T): number {
    const entry = this.#entries.get(key);
    if (entry) return ++entry.count;
    if (this.#entries.size < MAX_KEYS) this.#entries.set(detach(key), { count: 1, first: first() });
    return 1;
  }

  count(key: string): number {
    return this.#entries.get(key)?.count ?? 0;
  }

  rarestFirst(): { count: number; first: T }[] {
    return [...this.#entries.values()].sort((a, b) => a.count - b.count);
  }
}
