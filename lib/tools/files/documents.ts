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

const KINDS: [extensions: string, kind: DocumentKind][] = [
  ["xlsx xlsm xlsb xltx xls ods", "workbook"],
  ["docx docm dotx", "word"],
  ["pptx pptm ppsx potx", "slides"],
];

/** What LibreOffice can turn each unreadable format into. */
const CONVERSIONS = new Map(Object.entries({ doc: "docx", odt: "docx", ppt: "pptx", odp: "pptx" }));

/** The text of a PDF or an Office file, or null if it is neither. Many an ".xls" export is really plain text. */
export async function readDocument(
  path: string,
  opened: OpenFile,
  width: number,
  context: ToolContext,
): Promise<string[] | null> {
  const kind = await kindOf(path, await readStart(opened, HEAD_BYTES), context);
  if (!kind) return null;
  if (opened.stats.size > DOCUMENT_LIMITS.bytes) {
    const [size, limit] = [opened.stats.size, DOCUMENT_LIMITS.bytes].map(formatBytes);
    throw new PlainError(`${path} has ${size}, and documents are read up to ${limit}.`);
  }
  const bytes = await readStart(opened, DOCUMENT_LIMITS.bytes);
  const { signal } = context.cancel;
  return runJob("documentLines", [kind, bytes, width], signal).catch((error: unknown) => {
    if (signal.aborted) throw new PlainError(`Stopped before ${path} was read.`);
    throw error instanceof PlainError ? new PlainError(`${path} cannot be read. ${error.message}`) : error;
  });
}

async function kindOf(path: string, head: Buffer, { settings }: ToolContext): Promise<DocumentKind | null> {
  const extension = extensionOf(path);
  const signatureAt = head.indexOf("%PDF-");
  if (signatureAt === 0 || (signatureAt > 0 && extension === "pdf")) return "pdf";
  if (!CONTAINERS.test(head.toString("hex", 0, 4))) return null;
  const target = CONVERSIONS.get(extension);
  if (!target) return KINDS.find(([extensions]) => extensions.split(" ").includes(extension))?.[1] ?? null;
  const advice = adviceFor(path, target, (await sandboxInventory(settings))?.programs ?? []);
  throw new PlainError(`${path} cannot be read, because .${extension} files are not supported. ${advice}`);
}

export function adviceFor(path: string, target: string, programs: string[]): string {
  if (!programs.includes("libreoffice")) return `Ask the person to save it as .${target} or as a PDF.`;
  return `Convert it, and read the copy: libreoffice --headless --convert-to ${target} --outdir /tmp ${shellWord(`./${path}`)}`;
}
