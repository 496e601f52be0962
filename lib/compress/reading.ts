import { classify, clean, type LineKind, shapeOf } from "./signals";

/** Where a number can change what a line means: "0 errors", "exit 1", "status 502". */
const NUMBERS_MATTER = /err|fail|warn|exit|return|status|level|http|get|post|put|patch|delete/i;

export interface Reading {
  text: string;
  kind: LineKind;
  shape: string;
}

/** Reads lines in turn. The longest outputs are runs that differ only in their digits, so it judges such a run once. */
export class LineReader {
  #judged: Reading | undefined;
  #reusable: boolean | undefined;

  /** Null for a blank line. */
  read(raw: string): Reading | null {
    const text = clean(raw);
    if (!text) return null;
    const judged = this.#judged;
    if (judged && differOnlyInDigits(text, judged.text)) {
      this.#reusable ??= !NUMBERS_MATTER.test(text);
      if (this.#reusable) return { text, kind: judged.kind, shape: judged.shape };
    }
    this.#judged = { text, kind: classify(text), shape: shapeOf(text) };
    this.#reusable = undefined;
    return this.#judged;
  }
}

function differOnlyInDigits(a: string, b: string): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) {
    const left = a.charCodeAt(at);
    const right = b.charCodeAt(at);
    if (left !== right && !(isDigit(left) && isDigit(right))) return false;
  }
  return true;
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}
