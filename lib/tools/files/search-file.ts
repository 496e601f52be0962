import { beganAsText, type LineBatch, MAX_LINE_CHARS, readLines } from "@/lib/files/lines";
import { type OpenFile, openFile } from "@/lib/files/workspace-files";
import type { Match } from "@/lib/tools/pattern-thread";
import { isNamedAsDocument } from "./documents";
import type { FoundFiles } from "./find";
import { shownPath } from "./path";

const MAX_SHOWN_CHARS = 300;
const BATCH_LINES = 1000;

export interface Search extends Pick<FoundFiles, "within" | "skipped"> {
  match: Match;
  /** How many lines to show on each side of a hit. */
  around: number;
  mostHits: number;
  mustStop(): boolean;
  /** Without it, documents are passed over. */
  readDocument?(path: string, opened: OpenFile): Promise<string[] | null>;
}

/** Each hit as grep prints it, with those of the lines around it that no earlier hit has. */
export async function searchFile(path: string, search: Search): Promise<string[]> {
  const { within, skipped, match, around, mostHits, mustStop } = search;
  const name = shownPath(within, path);
  const opened = await openFile(within, path).catch(() => skipped.add("unreadable", name));
  if (!opened) return [];
  const hits: string[][] = [];
  let before: string[] = [];
  let [number, lastHit] = [0, -Infinity];
  try {
    const document = await search.readDocument?.(name, opened);
    if (!search.readDocument && isNamedAsDocument(name)) {
      skipped.add("document", name);
      return [];
    }
    for await (const { lines, turnsBinary } of document ? inBatches(document) : readLines(opened)) {
      if (turnsBinary && !beganAsText(number + lines.length)) {
        skipped.add("binary", name);
        break;
      }
      if (hits.length >= mostHits || mustStop()) break;
      const matching = new Set((await match(lines)).slice(0, mostHits));
      for (const [index, line] of lines.entries()) {
        number++;
        if (line.length >= MAX_LINE_CHARS) skipped.add("cut", `${name} (line ${number} is too long)`);
        if (matching.has(index)) {
          const leading = before.map((text, at) => `${name}-${number - before.length + at}-${clip(text)}`);
          const isApart = around > 0 && hits.length > 0 && number - lastHit > 2 * around + 1;
          hits.push([...(isApart ? ["--"] : []), ...leading, `${name}:${number}:${clip(line)}`]);
          [before, lastHit] = [[], number];
        } else if (number - lastHit <= around) hits.at(-1)?.push(`${name}-${number}-${clip(line)}`);
        else if (around > 0 && before.push(line) > around) before.shift();
      }
      if (turnsBinary) skipped.add("cut", `${name} (it turns binary after line ${number})`);
    }
  } finally {
    await opened.file.close();
  }
  return hits.map((hit) => hit.join("\n"));
}

/** The time limit on a pattern is for one batch. */
function* inBatches(lines: string[]): Generator<LineBatch> {
  for (let at = 0; at < lines.length; at += BATCH_LINES)
    yield { lines: lines.slice(at, at + BATCH_LINES), turnsBinary: false };
}

function clip(line: string): string {
  if (line.length <= MAX_SHOWN_CHARS) return line;
  return `${line.slice(0, MAX_SHOWN_CHARS).toWellFormed()}… [of ${line.length} characters]`;
}
