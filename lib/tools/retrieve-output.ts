import * as z from "zod";
import { PlainError } from "@/lib/base/plain-error";
import { excerpt, lineBatches, MAX_LINE, withoutColour } from "@/lib/compress/lines";
import { findOutput, lostItsMiddle, readPieces } from "@/lib/storage/outputs";
import { type Match, withPattern } from "./pattern-thread";
import { defineTool } from "./tool";

const DEFAULT_LINES = 200;
const PAGE_CHARS = 40_000;

const schema = z.object({
  id: z.string().describe("The id in the pointer at the end of a shortened output."),
  offset: z.number().int().min(1).nullish().describe("The line to start at, from 1."),
  limit: z.number().int().min(1).nullish().describe(`The most lines to give. Default ${DEFAULT_LINES}.`),
  pattern: z
    .string()
    .max(2000)
    .nullish()
    .describe("A regular expression, matched ignoring case. Gives only the matching lines, with their numbers."),
});

interface NumberedLine {
  number: number;
  text: string;
}

export const retrieveOutputTool = defineTool({
  name: "retrieve_output",
  description:
    "Pages or searches the original of a tool output that was shortened. Use it, and do not run the command again, " +
    `when you need a part that was folded. A line of over ${MAX_LINE} characters counts as several.`,
  schema,
  async run({ id, pattern, ...page }, { sessionId, cancel: { signal } }) {
    const offset = page.offset ?? 1;
    const limit = page.limit ?? DEFAULT_LINES;
    if (!id.trim())
      throw new PlainError("The id is empty. Give the id that follows `retrieve_output id=` in a result.");
    const file = await findOutput(sessionId, id.trim());
    if (!file) {
      throw new PlainError(
        `This session has no stored output with the id ${JSON.stringify(excerpt(id, 100))}: it is unknown or has expired.`,
      );
    }
    try {
      const pieces = readPieces(file, signal);
      if (!pattern) return { output: await fillPage(select(pieces, offset), limit, ({ text }) => text) };
      const output = await withPattern(compile(pattern), signal, (match) =>
        fillPage(select(pieces, offset, match), limit, ({ number, text }) => `${number}: ${text}`),
      );
      signal.throwIfAborted();
      const isCut = await lostItsMiddle(file);
      return {
        output: isCut ? `${output}\n[The output was too long to store whole, so its middle was not searched.]` : output,
      };
    } finally {
      await file.close();
    }
  },
});

/** Models often paste a piece of the log, such as `main(`, which is no regular expression. */
function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "i");
  } catch {
    return new RegExp(pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  }
}

/** Yields the lines from `offset` on, or those of them that match. Returns how many lines there are. */
async function* select(
  pieces: AsyncIterable<string>,
  offset: number,
  match?: Match,
): AsyncGenerator<NumberedLine, number> {
  let before = 0;
  for await (const { lines } of lineBatches(pieces)) {
    const skipped = Math.max(0, offset - 1 - before);
    const texts = lines.slice(skipped);
    const indexes = match ? await match(texts.map(asShown)) : texts.keys();
    for (const index of indexes) yield { number: before + skipped + index + 1, text: texts[index] ?? "" };
    before += lines.length;
  }
  if (offset > Math.max(before, 1)) throw new PlainError(`The offset is past the end: the output has ${before} lines.`);
  return before;
}

/** The model writes its pattern from text without colour codes. */
function asShown(line: string): string {
  return withoutColour(line).replace(/\r$/, "");
}

async function fillPage(
  lines: AsyncGenerator<NumberedLine, number>,
  limit: number,
  format: (line: NumberedLine) => string,
): Promise<string> {
  const page: string[] = [];
  for (let room = PAGE_CHARS; ; ) {
    const { done, value } = await lines.next();
    if (done)
      return [...page, `[${page.length ? "The end" : "No line matches"}. The output has ${value} lines.]`].join("\n");
    const text = format(value);
    room -= text.length + 1;
    if (page.length === limit || room < 0)
      return [...page, `[More follows. Continue with offset=${value.number}.]`].join("\n");
    page.push(text);
  }
}
