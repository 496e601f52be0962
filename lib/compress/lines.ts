import { stripVTControlCharacters } from "node:util";

/** A longer line counts as several, so that memory stays bounded and all of it can be paged. */
export const MAX_LINE = 10_000;
const BREAK_REACH = 200;

export interface LineBatch {
  lines: string[];
  /** Indexes of the lines that are only the rest of the one before. */
  continued: Set<number>;
}

/** Splits at line feeds, which it drops. Compression and retrieval share it, so their line numbers agree. */
export async function* lineBatches(pieces: AsyncIterable<string>): AsyncGenerator<LineBatch> {
  let rest = "";
  let midLine = false;
  for await (const piece of pieces) {
    const batch: LineBatch = { lines: [], continued: new Set() };
    const emit = (line: string, ended: boolean): void => {
      if (midLine) batch.continued.add(batch.lines.length);
      batch.lines.push(line);
      midLine = !ended;
    };
    const parts = (rest + piece).split("\n");
    parts.forEach((part, index) => {
      rest = part;
      while (rest.length > MAX_LINE) {
        const end = breakPoint(rest);
        emit(rest.slice(0, end), false);
        rest = rest.slice(end);
      }
      if (index < parts.length - 1) emit(rest, true);
    });
    yield batch;
  }
  if (rest) yield { lines: [rest], continued: new Set(midLine ? [0] : []) };
}

/** Between words where possible, so that a search still finds them. */
function breakPoint(text: string): number {
  for (let end = MAX_LINE; end > MAX_LINE - BREAK_REACH; end--) {
    if (" ,;\r".includes(text.charAt(end - 1))) return end;
  }
  return text.slice(0, MAX_LINE).isWellFormed() ? MAX_LINE : MAX_LINE - 1;
}

/** At most about `length` characters of `text`, including those at `focus`. */
export function excerpt(text: string, length: number, focus = 0): string {
  if (text.length <= length) return text;
  const start = focus < length / 2 ? 0 : Math.min(focus - length / 4, text.length - length);
  const end = start + length;
  return `${start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`.toWellFormed();
}

/** A copy. V8 keeps a slice as a view of its source, so a few kept lines could pin the whole output in memory. */
export function detach(text: string): string {
  return Buffer.from(text).toString();
}

export function withoutColour(text: string): string {
  return text.includes("\x1b") ? stripVTControlCharacters(text) : text;
}
