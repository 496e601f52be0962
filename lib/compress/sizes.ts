/** Output up to this many bytes is never touched. */
export const SHORT = 4000;

/** The most characters that a folded log or JSON value takes, and the size of a cut to the two ends. */
export const BUDGET = 24_000;

/** Source files, search hits and diffs are read for every line, so they get more room. */
export const WHOLE_LIMIT = 50_000;
