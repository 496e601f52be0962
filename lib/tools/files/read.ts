import * as z from "zod";
import { PlainError } from "@/lib/base/plain-error";
import { asModelImage, imageTypeOf, MAX_IMAGE_BYTES } from "@/lib/files/images";
import { beganAsText, type LineBatch, readLines } from "@/lib/files/lines";
import { type OpenFile, openFile, withFile } from "@/lib/files/workspace-files";
import { formatBytes } from "@/lib/protocol/files";
import { defineTool, type ToolResult } from "@/lib/tools/tool";
import { LINE_WIDTH, placeNote, readDocument } from "./documents";
import { filePathArgument, locateReadable, withTrueName } from "./path";

const DEFAULT_LINES = 2000;
const MAX_PAGE_CHARS = 50_000;
/** A larger file is not read to its end just to count its lines. */
const MAX_COUNTED_BYTES = 64 * 1024 * 1024;

export const readTool = defineTool({
  name: "read",
  description:
    "Reads a text, PDF, Word, Excel or PowerPoint file, a page at a time, or looks at an image. Each line is shown " +
    "after its number and a tab, which are not part of the file.",
  schema: z.object({
    file_path: filePathArgument,
    offset: z.number().int().min(0).nullish().describe("The first line to show, counting from 1."),
    limit: z.number().int().min(1).nullish().describe(`How many lines to show; ${DEFAULT_LINES} unless given.`),
  }),
  // Nobody is asked about a path that cannot be read. Whether the file exists is not told before approval.
  preview: ({ file_path }, context) => locateReadable(file_path, context).then(() => null),
  async run({ file_path, offset, limit }, context) {
    const place = await locateReadable(file_path, context);
    const { written } = place;
    const result = await withFile(openFile(place.within, place.real), async (opened): Promise<ToolResult> => {
      if (opened.stats.size === 0) return { output: `${written} is empty.` };
      if (await imageTypeOf(opened)) return showImage(written, opened, context.canSeeImages);
      const lines = await readDocument(written, opened, context);
      const batches = lines ? [{ lines, turnsBinary: false }] : readLines(opened);
      const first = offset || 1;
      const page = await readPage(batches, opened.stats.size, first, limit ?? DEFAULT_LINES, context.cancel.signal);
      const output = [lines && placeNote(lines, first), describePage(written, opened.stats.size, first, page)];
      return { output: output.filter(Boolean).join("\n") };
    });
    return { ...result, output: withTrueName(result.output, place) };
  },
});

async function showImage(path: string, opened: OpenFile, canSeeImages: boolean): Promise<ToolResult> {
  const summary = `${path} is an image (${formatBytes(opened.stats.size)})`;
  if (!canSeeImages) return { output: `${summary}, and this model cannot see images.` };
  const image = await asModelImage(opened);
  if (!image) throw new PlainError(`${summary}. Scale a copy down to under ${formatBytes(MAX_IMAGE_BYTES)} to see it.`);
  return { output: `${summary}.`, images: [image] };
}

interface Page {
  shown: string[];
  linesSeen: number;
  /** Why reading ended. */
  ending: "end" | "binary" | "early";
}

async function readPage(
  batches: AsyncIterable<LineBatch> | LineBatch[],
  size: number,
  first: number,
  limit: number,
  signal: AbortSignal,
): Promise<Page> {
  const shown: string[] = [];
  let linesSeen = 0;
  let chars = 0;
  const isFull = (): boolean => shown.length >= limit || chars >= MAX_PAGE_CHARS;
  for await (const { lines, turnsBinary } of batches) {
    for (const line of lines) {
      if (++linesSeen < first || isFull()) continue;
      const numbered = `${linesSeen}\t${clip(line)}`;
      shown.push(numbered);
      chars += numbered.length + 1;
    }
    if (turnsBinary) return { shown, linesSeen, ending: "binary" };
    const enough = size > MAX_COUNTED_BYTES && linesSeen >= first + shown.length && isFull();
    if (enough || signal.aborted) return { shown, linesSeen, ending: "early" };
  }
  return { shown, linesSeen, ending: "end" };
}

function clip(line: string): string {
  if (line.length <= LINE_WIDTH) return line;
  return `${line.slice(0, LINE_WIDTH).toWellFormed()}… [line cut at ${LINE_WIDTH} characters]`;
}

function describePage(path: string, size: number, first: number, { shown, linesSeen, ending }: Page): string {
  if (ending === "binary" && !beganAsText(linesSeen)) {
    return `${path} is a binary file (${formatBytes(size)}), so it cannot be shown as text.`;
  }
  if (shown.length === 0 && ending === "end") {
    if (linesSeen === 0) return `${path} is empty.`;
    throw new PlainError(`offset ${first} is past the end of ${path}, which ends at line ${linesSeen}.`);
  }
  const last = first + shown.length - 1;
  const total = ending === "early" ? `a file of ${formatBytes(size)}` : linesSeen;
  const notes = [
    last < linesSeen && `[Lines ${first}-${last} of ${total}. Go on with offset=${last + 1}.]`,
    ending === "binary" && `[After line ${linesSeen} the file holds binary data, which cannot be shown as text.]`,
  ];
  return [...shown, ...notes.filter(Boolean)].join("\n");
}
