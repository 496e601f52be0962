import { detach } from "./lines";

export interface Line {
  text: string;
  /** Its number, from 1. */
  first: number;
  /** Greater than `first` when it stands for a run of equal lines. */
  last: number;
  /** The number of the nearest line above that is not blank. */
  previous: number;
  /** How many other lines it stands for. */
  repeats: number;
  /** A running count that gap markers report, such as passing tests, before and after this line. */
  tallyBefore: number;
  tallyAfter: number;
}

export interface Gap {
  from: number;
  to: number;
  tally: number;
}

/**
 * Collects the lines worth showing, in ranks. Each rank holds only its allowance of characters, which bounds memory,
 * and the budget is spent on ranks in the order they are listed.
 */
export class Selection<Rank extends string, L extends Line = Line> {
  readonly #ranks: Map<string, { room: number; lines: L[] }>;

  constructor(allowances: Record<Rank, number>) {
    this.#ranks = new Map(Object.entries<number>(allowances).map(([rank, room]) => [rank, { room, lines: [] }]));
  }

  /** False when the rank is full. */
  offer(line: L, rank: Rank): boolean {
    const group = this.#ranks.get(rank);
    if (!group || group.room <= 0) return false;
    line.text = detach(line.text);
    group.room -= line.text.length + 1;
    group.lines.push(line);
    return true;
  }

  /** The best lines that fit, in their original order, with `mark` standing for each gap. */
  render(budget: number, mark: (gap: Gap) => string): { text: string; shown: L[] } {
    // Markers and counts take room too, and how much is known only once the lines are chosen.
    for (let room = budget; ; ) {
      const shown = this.#pick(room);
      const text = join(shown, mark);
      if (text.length <= budget) return { text, shown };
      room = Math.floor(room * Math.min(0.97, budget / text.length));
    }
  }

  #pick(room: number): L[] {
    const picked = new Set<L>();
    for (const line of [...this.#ranks.values()].flatMap((group) => group.lines)) {
      if (picked.has(line)) continue;
      room -= line.text.length + 1;
      if (room < 0) break;
      picked.add(line);
    }
    return [...picked].sort((a, b) => a.first - b.first);
  }
}

function join(lines: Line[], mark: (gap: Gap) => string): string {
  const parts = lines.flatMap((line, index) => {
    const { last = 0, tallyAfter = 0 } = lines[index - 1] ?? {};
    const text = line.repeats ? `${line.text} [+${line.repeats} more like this]` : line.text;
    if (line.previous <= last) return [text];
    return [mark({ from: last + 1, to: line.first - 1, tally: line.tallyBefore - tallyAfter }), text];
  });
  return parts.join("\n");
}
