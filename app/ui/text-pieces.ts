import type { ColouredRange } from "./highlighter";

export interface Range {
  start: number;
  end: number;
}

export interface Piece {
  start: number;
  text: string;
  colour?: string;
  marked: boolean;
  dangerous: boolean;
  /** Shown in place of `text`, which a reader could not otherwise see. */
  standIn?: string;
}

// Control, format and ignorable characters, every space but the plain one, and gaps wide enough to push a tail from view.
const HIDDEN = /\n(?:[ \t]*\n){3,}|[ \t]{80,}|(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

export function hasHiddenText(text: string): boolean {
  return text.search(HIDDEN) !== -1;
}

function standInFor(hidden: string): string {
  if (hidden.startsWith("\n")) return `${hidden.split("\n").length - 2} blank lines`;
  if (/^[ \t]/.test(hidden)) return `${hidden.length} spaces`;
  return `U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Returns a function that finds the range at a position. Call it with positions in rising order. */
function walker<R extends Range>(ranges: readonly R[]): (position: number) => R | undefined {
  const sorted = ranges.toSorted((a, b) => a.start - b.start);
  let index = 0;
  return (position) => {
    while ((sorted[index]?.end ?? Infinity) <= position) index++;
    const range = sorted[index];
    return range && range.start <= position ? range : undefined;
  };
}

export interface Looks {
  colours?: ColouredRange[];
  /** Parts to highlight. */
  marks?: Range[];
  /** Parts to highlight in red. */
  dangers?: Range[];
  /** Names each character that would be invisible, or would reorder its neighbours. */
  reveal?: boolean;
}

/** Cuts text wherever its colour, its marking or its visibility changes. The pieces always join to the whole text. */
export function toPieces(text: string, { colours = [], marks = [], dangers = [], reveal = false }: Looks): Piece[] {
  const hidden = reveal
    ? Array.from(text.matchAll(HIDDEN), (match) => ({ start: match.index, end: match.index + match[0].length }))
    : [];
  const cuts = new Set([...colours, ...marks, ...dangers, ...hidden].flatMap(({ start, end }) => [start, end]));
  const ends = [...cuts].filter((cut) => cut > 0 && cut < text.length).sort((a, b) => a - b);
  const [colourAt, markAt, dangerAt, hiddenAt] = [walker(colours), walker(marks), walker(dangers), walker(hidden)];

  const pieces: Piece[] = [];
  let start = 0;
  for (const end of [...ends, text.length]) {
    const unseen = hiddenAt(start);
    if (unseen && end < unseen.end) continue;
    const part = text.slice(start, end);
    const standIn = unseen && standInFor(part);
    pieces.push({
      start,
      text: part,
      colour: colourAt(start)?.colour,
      marked: Boolean(markAt(start)),
      dangerous: Boolean(dangerAt(start)),
      standIn,
    });
    start = end;
  }
  return pieces;
}
