import type { DeltaKind, DeltaListener } from "./types";

const OPEN = "<think>";
const CLOSE = "</think>";

/** Far more than any model means to say at once, so a reply that gets here is looping. Text includes reasoning. */
const REPLY_LIMITS = { textChars: 1_000_000, argumentChars: 16 * 1024 ** 2, calls: 2000 } as const;

/** Collects a reply's text and reasoning, and passes each on in pieces that are safe to store and show. */
export class ReplyText {
  readonly #whole: Record<DeltaKind, string> = { text: "", reasoning: "" };
  readonly #halfPair: Record<DeltaKind, string> = { text: "", reasoning: "" };
  readonly #listener: DeltaListener | undefined;
  /** Only a tag that opens the reply is reasoning. Later, the model is writing about the tag. */
  #place: "start" | "thought" | "after thought" | "answer" = "start";
  /** What may yet turn out to be part of a tag. */
  #undecided = "";
  readonly #room: Record<keyof typeof REPLY_LIMITS, number> = { ...REPLY_LIMITS };
  #bytes = 0;

  constructor(listener?: DeltaListener) {
    this.#listener = listener;
  }

  /** The limit that the reply has passed, if any. */
  get passedLimit(): string | null {
    const { textChars, argumentChars, calls } = this.#room;
    if (textChars < 0) return `${REPLY_LIMITS.textChars.toLocaleString("en")} characters`;
    if (argumentChars < 0) return `${REPLY_LIMITS.argumentChars / 1024 ** 2} MB of tool arguments`;
    return calls < 0 ? `${REPLY_LIMITS.calls.toLocaleString("en")} tool calls` : null;
  }

  /** How much the model has written so far. */
  get bytes(): number {
    return this.#bytes;
  }

  /** The readers keep the calls, and count them here. */
  countCalls(calls: number, argumentChars: number): void {
    this.#bytes += argumentChars;
    this.#room.calls -= calls;
    this.#room.argumentChars -= argumentChars;
  }

  addReasoning(piece: string): void {
    this.#emit("reasoning", piece);
  }

  addText(piece: string): void {
    if (this.#place === "answer") {
      this.#emit("text", piece);
      return;
    }
    const text = this.#undecided + piece;
    this.#undecided = "";
    if (this.#place === "start") this.#readStart(text);
    else if (this.#place === "thought") this.#readThought(text);
    else if (text.trim()) this.#startAnswer(text.trimStart());
  }

  finish(): Record<DeltaKind, string> {
    if (this.#undecided.trim()) this.#emit(this.#place === "thought" ? "reasoning" : "text", this.#undecided);
    for (const kind of ["reasoning", "text"] as const) {
      if (this.#halfPair[kind]) this.#deliver(kind, "\uFFFD");
    }
    return this.#whole;
  }

  #readStart(text: string): void {
    const opening = text.trimStart();
    if (opening.startsWith(OPEN)) {
      this.#place = "thought";
      this.#readThought(opening.slice(OPEN.length));
    } else if (OPEN.startsWith(opening)) {
      this.#undecided = text;
    } else {
      this.#startAnswer(text);
    }
  }

  #readThought(text: string): void {
    const end = text.indexOf(CLOSE);
    if (end >= 0) {
      this.#emit("reasoning", text.slice(0, end));
      this.#place = "after thought";
      this.addText(text.slice(end + CLOSE.length));
      return;
    }
    const bracket = text.lastIndexOf("<");
    const decided = bracket >= 0 && CLOSE.startsWith(text.slice(bracket)) ? bracket : text.length;
    this.#emit("reasoning", text.slice(0, decided));
    this.#undecided = text.slice(decided);
  }

  #startAnswer(text: string): void {
    this.#place = "answer";
    this.#emit("text", text);
  }

  #emit(kind: DeltaKind, piece: string): void {
    const text = this.#halfPair[kind] + piece;
    const last = text.charCodeAt(text.length - 1);
    const complete = last >= 0xd800 && last <= 0xdbff ? text.length - 1 : text.length;
    this.#halfPair[kind] = text.slice(complete);
    if (complete > 0) this.#deliver(kind, text.slice(0, complete).toWellFormed());
  }

  #deliver(kind: DeltaKind, text: string): void {
    const kept = text.slice(0, Math.max(0, this.#room.textChars)).toWellFormed();
    this.#room.textChars -= text.length;
    this.#bytes += Buffer.byteLength(text);
    this.#whole[kind] += kept;
    if (kept) this.#listener?.(kind, kept);
  }
}
