/** Remembers a pure function's results, and starts afresh once the remembered keys pass `maxCharacters`. */
export function boundedCache<T>(maxCharacters: number, compute: (key: string) => T): (key: string) => T {
  const results = new Map<string, T>();
  let characters = 0;
  return (key) => {
    const known = results.get(key);
    if (known !== undefined) return known;
    const result = compute(key);
    characters += key.length;
    if (characters > maxCharacters) {
      results.clear();
      characters = key.length;
    }
    results.set(key, result);
    return result;
  };
}
