import { DiffFolder } from "./diff";
import { foldJson } from "./json";
import { kindOf } from "./kind";
import { lineBatches } from "./lines";
import { LogFolder } from "./log";
import { clean } from "./signals";
import { BUDGET, SHORT, WHOLE_LIMIT } from "./sizes";

/** A smaller saving is not worth hiding anything for. */
const WORTHWHILE = 0.75;
/** Up to here, output that is not plainly a log is more likely a result that someone computed. */
const RESULT_LINES = 200;
const SMALL_JSON = 8000;

export interface Output {
  /** In bytes. */
  size: number;
  command?: string;
  /** The text from its start, in pieces. May be called more than once. */
  read(): AsyncIterable<string>;
}

/** A shorter text that keeps what matters, or null when the output should not be folded. Memory is bounded. */
export async function compress(output: Output): Promise<string | null> {
  if (output.size <= SHORT) return null;
  const folded = await fold(output);
  return folded && (output.size > WHOLE_LIMIT || Buffer.byteLength(folded) < output.size * WORTHWHILE) ? folded : null;
}

async function fold(output: Output): Promise<string | null> {
  const sample = await sampleOf(output);
  const kind = kindOf(sample, output.command);
  const fits = output.size <= WHOLE_LIMIT;
  if (kind === "binary") return "[Binary data, not shown]";
  if (kind === "diff") return (await feed(new DiffFolder(), output)).finish();
  if (kind === "listing" || (kind === "text" && fits)) return null;
  if (kind === "json") {
    const json = await foldJson(output.read());
    if (json) return output.size > SMALL_JSON ? json : null;
  }

  const log = await feed(new LogFolder(), output);
  if (log.isKnownLog) return log.finish();
  const isResult = log.lineCount <= RESULT_LINES && output.size <= BUDGET;
  // Here the sample is the whole output, which loses only its colours and overwritten progress.
  if (isResult || (fits && log.isProse)) return sample.split("\n").map(clean).join("\n");
  return log.finish({ keepOpening: kind === "text" || log.isProse });
}

async function sampleOf(output: Output): Promise<string> {
  let sample = "";
  for await (const piece of output.read()) {
    sample += piece;
    if (sample.length >= WHOLE_LIMIT) break;
  }
  return sample.slice(0, WHOLE_LIMIT);
}

async function feed<Folder extends { add(line: string, continued: boolean): void }>(
  folder: Folder,
  output: Output,
): Promise<Folder> {
  for await (const { lines, continued } of lineBatches(output.read())) {
    for (let index = 0; index < lines.length; index++) folder.add(lines[index] ?? "", continued.has(index));
  }
  return folder;
}
