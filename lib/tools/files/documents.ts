import { subtle } from "node:crypto";
import { PlainError } from "@/lib/base/plain-error";
import type { DocumentKind } from "@/lib/files/document-text";
import { runJob } from "@/lib/files/thread/pool";
import { type OpenFile, readStart } from "@/lib/files/workspace-files";
import { extensionOf, formatBytes } from "@/lib/protocol/files";
import { DOCUMENT_LIMITS } from "@/lib/text/documents/limits";
import { shellWord } from "@/lib/text/shell-word";
import type { ToolContext } from "@/lib/tools/tool";
import { sandboxInventory } from "@/lib/workspaces/inventory";

/** Zip (today's Office and OpenDocument files) and OLE (older Office files). */
const CONTAINERS = /^(504b0304|d0cf11e0)/;
/** Some programs write a few bytes before a PDF's signature. */
const HEAD_BYTES = 1024;

/** The longest line that `read` shows whole. */
export const LINE_WIDTH = 2000;
const REMEMBERED_CHARS = 20_000_000;

/** By content, least lately used first, so that paging and searching parse a document once. */
const remembered = new Map<string, { lines: string[]; chars: number }>();

const KINDS: [extensions: string, kind: DocumentKind][] = [
  ["xlsx xlsm xlsb xltx xls ods", "workbook"],
  ["docx docm dotx", "word"],
  ["pptx pptm ppsx potx", "slides"],
];

/** What LibreOffice can turn each unreadable format into. */
const CONVERSIONS = new Map(Object.entries({ doc: "docx", odt: "docx", ppt: "pptx", odp: "pptx" }));

/** The text of a PDF or an Office file, or null if it is neither. Many an ".xls" export is really plain text. */
export async function readDocument(path: string, opened: OpenFile, context: ToolContext): Promise<string[] | null> {
  const kind = await kindOf(path, await readStart(opened, HEAD_BYTES), context);
  if (!kind) return null;
  if (opened.stats.size > DOCUMENT_LIMITS.bytes) {
    const [size, limit] = [opened.stats.size, DOCUMENT_LIMITS.bytes].map(formatBytes);
    throw new PlainError(`${path} has ${size}, and documents are read up to ${limit}.`);
  }
  const bytes = await readStart(opened, DOCUMENT_LIMITS.bytes);
  const { signal } = context.cancel;
  const key = [context.workspace.root, kind, Buffer.from(await subtle.digest("SHA-256", bytes)).toString("hex")].join();
  const lines =
    remembered.get(key)?.lines ??
    (await runJob("documentLines", [kind, bytes, LINE_WIDTH], signal).catch((error: unknown) => {
      if (signal.aborted) throw new PlainError(`Stopped before ${path} was read.`);
      throw error instanceof PlainError ? new PlainError(`${path} cannot be read. ${error.message}`) : error;
    }));
  remember(key, lines);
  return lines;
}

function remember(key: string, lines: string[]): void {
  remembered.delete(key);
  // The key stands for what an entry costs besides its text.
  remembered.set(key, { lines, chars: lines.reduce((sum, line) => sum + line.length + 1, key.length) });
  let total = 0;
  for (const [each, { chars }] of [...remembered].reverse()) {
    total += chars;
    if (total > REMEMBERED_CHARS) remembered.delete(each);
  }
}

export const isNamedAsDocument = (path: string): boolean => extensionOf(path) === "pdf" || Boolean(officeKindOf(path));

function officeKindOf(path: string): DocumentKind | null {
  return KINDS.find(([extensions]) => extensions.split(" ").includes(extensionOf(path)))?.[1] ?? null;
}

/** For a part that begins at line `first`, below the heading of its page, slide or sheet. */
export function placeNote(lines: string[], first: number): string | null {
  const at = lines.slice(0, first).findLastIndex((line) => /^# ((Page|Slide) \d+ of \d|Sheet ")/.test(line));
  return at >= 0 && at + 1 < first ? `[This is within ${lines[at]?.slice(2)}, which begins at line ${at + 1}.]` : null;
}

async function kindOf(path: string, head: Buffer, { settings }: ToolContext): Promise<DocumentKind | null> {
  const extension = extensionOf(path);
  const signatureAt = head.indexOf("%PDF-");
  if (signatureAt === 0 || (signatureAt > 0 && extension === "pdf")) return "pdf";
  if (!CONTAINERS.test(head.toString("hex", 0, 4))) return null;
  const target = CONVERSIONS.get(extension);
  if (!target) return officeKindOf(path);
  const advice = adviceFor(path, target, (await sandboxInventory(settings))?.programs ?? []);
  throw new PlainError(`${path} cannot be read, because .${extension} files are not supported. ${advice}`);
}

export function adviceFor(path: string, target: string, programs: string[]): string {
  if (!programs.includes("libreoffice")) return `Ask the person to save it as .${target} or as a PDF.`;
  return `Convert it, and read the copy: libreoffice --headless --convert-to ${target} --outdir /tmp ${shellWord(`./${path}`)}`;
}
