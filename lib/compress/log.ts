import { Census } from "./census";
import { detach, excerpt } from "./lines";
import { type Gap, type Line, Selection } from "./selection";
import { classify, clean, failureIndex, isRoutine, type LineKind, shapeOf, warningOf, withoutTime } from "./signals";
import { BUDGET } from "./sizes";

/** Best first. Failures of a new shape come before more of a known one, so that a flood cannot hide the odd one out. */
const ALLOWANCES = {
  end: 3000,
  start: 600,
  summary: 1500,
  newFailure: BUDGET,
  firstContext: 2500,
  failure: BUDGET,
  nearContext: BUDGET,
  warning: 6000,
  change: 4000,
  warningContext: 1000,
  farContext: 6000,
  rare: BUDGET,
};
type Rank = keyof typeof ALLOWANCES;

const LINE_CHARS = 1000;
const START_LINES = 3;
const END_LINES = 8;
const LINES_BEFORE = 2;
const NEAR_LINES = 10;
const FAR_LINES = 40;
/** A shape seen this often is the log's ordinary chatter. */
const COMMON = 5;
const WARNINGS_PER_SHAPE = 10;

interface LogLine extends Line {
  kind: LineKind;
  /** Counted on an earlier line that says the same. */
  folded: boolean;
}

/** The lines that follow a failure or a warning, and explain it. */
interface Block {
  of: "failure" | "new warning" | "warning" | "repeated warning";
  length: number;
}

/** Folds test, build and server logs. It knows common marks, and for the rest goes by how rare a line's shape is. */
export class LogFolder {
  readonly #selection = new Selection<Rank, LogLine>(ALLOWANCES);
  readonly #chatter = new Census<LogLine>();
  readonly #signals = new Census<null>();
  /** Kept failures and warnings by their text, to count repeats on. */
  readonly #kept = new Map<string, LogLine>();
  readonly #recent: LogLine[] = [];
  readonly #counts = { lines: 0, filled: 0, routine: 0, passed: 0, failure: 0, warning: 0, unique: 0, chars: 0 };
  #block: Block | null = null;
  #previousRaw = "";
  /** The line that carries the count for the latest one. */
  #bearer: LogLine | undefined;

  add(raw: string): void {
    const counts = this.#counts;
    const previous = this.#recent.at(-1);
    counts.lines += 1;
    counts.chars += raw.length + 1;
    if (previous && this.#bearer && raw === this.#previousRaw) {
      this.#count(previous.kind);
      this.#bearer.repeats += 1;
      previous.last = counts.lines;
      previous.tallyAfter = counts.passed;
      return;
    }
    const text = clean(raw);
    if (!text) return;

    const kind = classify(text);
    const tallyBefore = counts.passed;
    this.#count(kind);
    const line: LogLine = {
      kind,
      folded: false,
      text: text.length > LINE_CHARS ? excerpt(text, LINE_CHARS, failureIndex(text)) : text,
      first: counts.lines,
      last: counts.lines,
      previous: previous?.last ?? 0,
      repeats: 0,
      tallyBefore,
      tallyAfter: counts.passed,
    };
    this.#previousRaw = raw;
    this.#bearer = line;
    this.#place(line);
    if (counts.filled <= START_LINES && !line.folded) this.#selection.offer(line, "start");
    if (this.#recent.push(line) > END_LINES) this.#recent.shift();
  }

  /** Whether it holds a fair share of passing tests or progress, which only a log does. */
  get isKnownLog(): boolean {
    return this.#counts.routine >= Math.min(20, this.#counts.filled / 5);
  }

  /** Whether most lines are unlike any other, as in prose, so that none is safe to fold. */
  get isProse(): boolean {
    return !this.isKnownLog && this.#counts.unique > this.#counts.filled / 2;
  }

  get lineCount(): number {
    return this.#counts.lines;
  }

  finish(): string {
    const ending = this.#recent.filter((line, index) => index === this.#recent.length - 1 || this.#endsWell(line));
    for (const line of ending.reverse()) this.#selection.offer(line, "end");
    this.#offerRareLines();

    const { text, shown } = this.#selection.render(BUDGET, markGap);
    const notes = (["failure", "warning"] as const).flatMap((kind) => {
      const covered = shown.reduce((sum, line) => sum + (line.kind === kind && !line.folded ? 1 + line.repeats : 0), 0);
      const missing = this.#counts[kind] - covered;
      return missing > 0 ? [`[${missing} more ${kind} ${missing === 1 ? "line" : "lines"} left out]`] : [];
    });
    return [text, ...notes].join("\n");
  }

  #count(kind: LineKind): void {
    this.#counts.filled += 1;
    if (isRoutine(kind)) this.#counts.routine += 1;
    if (kind === "pass") this.#counts.passed += 1;
    if (kind === "failure" || kind === "warning") this.#counts[kind] += 1;
  }

  #place(line: LogLine): void {
    if (isRoutine(line.kind)) this.#block = null;
    else if (line.kind === "failure") this.#placeFailure(line);
    else if (line.kind === "warning") this.#placeWarning(line);
    else if (line.kind === "summary") this.#placeSummary(line);
    else if (!this.#placeInBlock(line)) this.#placeOther(line);
  }

  #placeFailure(line: LogLine): void {
    const key = withoutTime(line.text);
    const inFreshBlock = this.#block?.of === "failure" && this.#block.length < NEAR_LINES;
    // Two tests often fail with one message, and each needs it under its own name.
    const explainsAnother = inFreshBlock && !this.#kept.get(key)?.repeats;
    if (!explainsAnother && this.#foldInto(key, line)) return;

    const isNew = this.#countShape(line.text) === 1;
    if (this.#selection.offer(line, isNew ? "newFailure" : "failure")) this.#kept.set(detach(key), line);
    for (const above of this.#recent.slice(-LINES_BEFORE)) {
      if (above.kind === "plain" || above.kind === "suspect") this.#offerContext(above);
    }
    this.#block = { of: "failure", length: 0 };
  }

  #placeWarning(line: LogLine): void {
    const key = warningOf(line.text);
    this.#block = { of: "repeated warning", length: 0 };
    if (this.#foldInto(key, line)) return;
    const seen = this.#countShape(key.replace(/['‘`][^'’`]*['’`]/g, "#"));
    if (seen > WARNINGS_PER_SHAPE || !this.#selection.offer(line, "warning")) return;
    this.#kept.set(detach(key), line);
    this.#block.of = seen === 1 ? "new warning" : "warning";
  }

  #placeSummary(line: LogLine): void {
    this.#block = null;
    if (this.#countShape(line.text) <= COMMON) this.#selection.offer(line, "summary");
  }

  /** False when there is no block, or the line ends it. */
  #placeInBlock(line: LogLine): boolean {
    const block = this.#block;
    if (!block) return false;
    const belongs =
      block.of === "failure" ? block.length < 1 || !this.#isChatter(line) : /^(?:\s|\d+ +\|)|: note: /.test(line.text);
    if (!belongs || block.length >= FAR_LINES) {
      this.#block = null;
      return false;
    }
    block.length += 1;
    if (line.kind === "library") return true;
    if (block.of === "failure") {
      if (block.length <= NEAR_LINES) this.#offerContext(line);
      else this.#selection.offer(line, "farContext");
    } else if (block.of === "new warning") this.#selection.offer(line, "warningContext");
    // Rust gives a warning's place on the next line.
    else if (block.of === "warning" && line.text.includes("--> ")) this.#selection.offer(line, "warning");
    return true;
  }

  #placeOther(line: LogLine): void {
    if (line.kind === "library") return;
    const seen = this.#chatter.add(shapeOf(line.text), () => Object.assign(line, { text: detach(line.text) }));
    if (seen === 1) this.#counts.unique += 1;
    if (line.kind === "change") this.#selection.offer(line, "change");
    else if (line.kind === "suspect" && seen < COMMON) this.#selection.offer(line, "warning");
  }

  #offerContext(line: LogLine): void {
    if (!this.#selection.offer(line, "firstContext")) this.#selection.offer(line, "nearContext");
  }

  #foldInto(key: string, line: LogLine): boolean {
    const earlier = this.#kept.get(key);
    if (earlier?.kind !== line.kind) return false;
    earlier.repeats += 1;
    this.#bearer = earlier;
    line.folded = true;
    return true;
  }

  #countShape(text: string): number {
    return this.#signals.add(shapeOf(text), () => null);
  }

  #isChatter(line: LogLine): boolean {
    return this.#chatter.count(shapeOf(line.text)) >= COMMON;
  }

  #endsWell(line: LogLine): boolean {
    if (line.folded || line.kind === "library" || isRoutine(line.kind)) return false;
    return !this.isKnownLog || !this.#isChatter(line);
  }

  /** What is rare in a log is likely to matter, even in words that no pattern knows. */
  #offerRareLines(): void {
    let room = this.isProse ? BUDGET : Math.min(4000, 400 + this.#counts.chars / 50);
    for (const { first, count } of this.#chatter.rarestFirst()) {
      if (room < 0 || (this.isKnownLog && count >= COMMON)) return;
      room -= first.text.length;
      this.#selection.offer(first, "rare");
    }
  }
}

function markGap({ from, to, tally }: Gap): string {
  if (to - from < 10) return "…";
  return `[lines ${from}-${to} folded${tally ? `: ${tally} passed` : ""}]`;
}
