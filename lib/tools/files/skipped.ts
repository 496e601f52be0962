const MOST_NAMED = 5;

const REASONS = {
  unreadable: "could not be read",
  cut: "searched only in part",
  binary: "binary",
  document: "documents (give one as path, or match them with include, to search their text)",
  ignored: "named in .gitignore (give one as path to look in it)",
  link: "symbolic links (give one as path to follow it)",
  hidden: "hidden by a rule",
};
type Reason = keyof typeof REASONS;

/** These would surprise a model even beside results. */
const ALWAYS_TOLD: Reason[] = ["unreadable", "cut", "document"];

/** What a search passed over, so that "no matches" is never said of what was not looked at. */
export class Skipped {
  readonly #byReason = new Map<Reason, { count: number; names: string[] }>();

  add(reason: Reason, name: string): void {
    const entry = this.#byReason.get(reason) ?? { count: 0, names: [] };
    if (entry.count++ < MOST_NAMED) entry.names.push(name);
    this.#byReason.set(reason, entry);
  }

  describe(foundNothing: boolean): string[] {
    const told = [...this.#byReason].filter(([reason]) => foundNothing || ALWAYS_TOLD.includes(reason));
    return told.map(([reason, { count, names }]) => {
      const more = count > names.length ? ` and ${count - names.length} more` : "";
      return `[Left out, ${REASONS[reason]}: ${reason === "hidden" ? count : names.join(", ") + more}]`;
    });
  }
}
