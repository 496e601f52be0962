import { Census } from "./census";
import { detach, excerpt } from "./lines";
import { LineReader } from "./reading";
import { type Gap, type Line, Selection } from "./selection";
import { failureIndex, isRoutine, type LineKind, shapeOf, warningOf, withoutTime } from "./signals";
import { BUDGET } from "./sizes";

/** Best first. Failures of a new shape come before more of a known one, so that a flood cannot hide the odd one out. */
const ALLOWANCES = {
  end: 3000,
  start: 600,
  summary: 1500,
  newFailure: BUDGET,
  firstContext: 2500,
  failure: BUDGET,
  opening: BUDGET,
  nearContext: BUDGET,
  warning: 6000,
  change: 2000,
  warningContext: 1000,
  farContext: 6000,
  rare: 4000,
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
const INDENTED = /^(?:\s|\d+ +\|)|: note: /;

interface LogLine extends Line {
  kind: LineKind;
  shape: string;
  /** Counted on an earlier line that says the same. */
  folded: boolean;
}

/** The lines that follow a failure or a warning, and explain it. */
interface Block {
  of: "failure" | "repeated failure" | "warning" | "similar warning" | "repeated warning";
  /** The failure or warning itself. */
  head: string;
  length: number;
}

/** Folds test, build and server logs. It knows common marks, and for the rest goes by how rare a line's shape is. */
export class LogFolder {
  readonly #reader = new LineReader();
  readonly #selection = new Selection<Rank, LogLine>(ALLOWANCES);
  readonly #chatter = new Census<LogLine>();
  readonly #signals = new Census<null>();
  readonly #context = new Census<null>();
  /** Kept failures and warnings by their text, to count repeats on. */
  readonly #kept = new Map<string, LogLine>();
  readonly #recent: LogLine[] = [];
  readonly #opening: LogLine[] = [];
  readonly #counts = {
    lines: 0,
    filled: 0,
    routine: 0,
    passed: 0,
    failure: 0,
    warning: 0,
    change: 0,
    repeated: 0,
    chars: 0,
  };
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
      counts.repeated += 1;
      previous.last = counts.lines;
      previous.tallyAfter = counts.passed;
      return;
    }
    const reading = this.#reader.read(raw);
    if (!reading) return;

    const { text, kind, shape } = reading;
    const tallyBefore = counts.passed;
    this.#count(kind);
    const line: LogLine = {
      kind,
      shape,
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
    if (counts.chars < BUDGET / 2) this.#opening.push(line);
    if (line.folded || kind === "library") counts.repeated += 1;
    if (counts.filled === 1 || (counts.filled <= START_LINES && this.#saysSomething(line))) {
      this.#selection.offer(line, "start");
    }
    if (this.#recent.push(line) > END_LINES) this.#recent.shift();
  }

  /** Whether it holds a fair share of passing tests or progress, which only a log does. */
  get isKnownLog(): boolean {
    return this.#counts.routine >= Math.min(20, this.#counts.filled / 5);
  }

  /** Whether most lines are unlike any other, as in prose, so that none is safe to fold. */
  get isProse(): boolean {
    return !this.isKnownLog && this.#counts.repeated < this.#counts.filled / 2;
  }

  get lineCount(): number {
    return this.#counts.lines;
  }

  /** With `keepOpening` the first part stays unbroken, for text that is read from the top. */
  finish({ keepOpening = false } = {}): string {
    const ending = this.#recent.filter((line, index) => index === this.#recent.length - 1 || this.#saysSomething(line));
    for (const line of ending.reverse()) this.#selection.offer(line, "end");
    if (keepOpening) for (const line of this.#opening) this.#selection.offer(line, "opening");
    this.#offerRareLines();

    const { text, shown } = this.#selection.render(BUDGET, markGap);
    const notes = (["failure", "warning", "change"] as const).flatMap((kind) => {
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
    if (kind === "failure" || kind === "warning" || kind === "change") this.#counts[kind] += 1;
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
    const block = this.#block;
    // Two tests often fail with one message, and each needs it under its own name.
    if (this.#kept.has(key) && block?.of === "failure" && block.length < NEAR_LINES && block.head !== key) {
      block.length += 1;
      this.#offerContext(line);
      return;
    }
    if (this.#foldInto(key, line)) {
      this.#open("repeated failure", key);
      return;
    }

    const isNew = this.#countShape(line.shape) === 1;
    if (this.#selection.offer(line, isNew ? "newFailure" : "failure")) this.#kept.set(detach(key), line);
    for (const above of this.#recent.slice(-LINES_BEFORE)) {
      if ((above.kind === "plain" || above.kind === "suspect") && this.#saysSomething(above)) this.#offerContext(above);
    }
    this.#open("failure", key);
  }

  #placeWarning(line: LogLine): void {
    const key = warningOf(line.text);
    this.#open("repeated warning", key);
    if (this.#foldInto(key, line)) return;
    const seen = this.#countShape(shapeOf(key.replace(/['‘`][^'’`]*['’`]/g, "#")));
    if (seen > WARNINGS_PER_SHAPE || !this.#selection.offer(line, "warning")) return;
    this.#kept.set(detach(key), line);
    this.#open(seen === 1 ? "warning" : "similar warning", key);
  }

  #placeSummary(line: LogLine): void {
    this.#block = null;
    if (this.#countShape(line.shape) <= COMMON) this.#selection.offer(line, "summary");
  }

  #open(of: Block["of"], head: string): void {
    this.#block = { of, head, length: 0 };
  }

  /** False when there is no block, or the line ends it. */
  #placeInBlock(line: LogLine): boolean {
    const block = this.#block;
    if (!block || block.length >= FAR_LINES || !this.#continues(block, line)) {
      this.#block = null;
      return false;
    }
    block.length += 1;
    if (line.kind === "library") return true;
    if (block.of === "warning") this.#selection.offer(line, "warningContext");
    // Rust gives a warning's place on the next line.
    else if (block.of === "similar warning" && line.text.includes("--> ")) this.#selection.offer(line, "warning");
    else if (block.of.endsWith("warning")) line.folded = true;
    else this.#placeUnderFailure(block, line);
    return true;
  }

  #continues(block: Block, line: LogLine): boolean {
    if (line.kind === "suspect" && block.of === "repeated warning") return false;
    if (INDENTED.test(line.text)) return true;
    if (block.of !== "failure") return false;
    if (block.length === 0) return true;
    const { shape } = line;
    const startsRun = block.length > 1 && this.#recent.slice(-2).every((above) => above.shape === shape);
    return !startsRun && this.#chatter.count(shape) < COMMON;
  }

  /** Every Python traceback begins alike, so what follows a repeated failure may still be news. */
  #placeUnderFailure(block: Block, line: LogLine): void {
    const isNew = this.#context.add(line.text, () => null) === 1;
    if (block.of === "repeated failure" && !isNew) line.folded = true;
    else if (block.length <= NEAR_LINES) this.#offerContext(line);
    else this.#selection.offer(line, "farContext");
  }

  #placeOther(line: LogLine): void {
    if (line.kind === "library") return;
    const seen = this.#chatter.add(line.shape, () => Object.assign(line, { text: detach(line.text) }));
    if (seen > 1) this.#counts.repeated += 1;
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

  #countShape(shape: string): number {
    return this.#signals.add(shape, () => null);
  }

  #saysSomething(line: LogLine): boolean {
    if (line.folded || line.kind === "library" || isRoutine(line.kind)) return false;
    return !this.isKnownLog || this.#chatter.count(line.shape) < COMMON;
  }

  /** What is rare in a log is likely to matter, even in words that no pattern knows. */
  #offerRareLines(): void {
    let room = Math.min(ALLOWANCES.rare, 400 + this.#counts.chars / 50);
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
