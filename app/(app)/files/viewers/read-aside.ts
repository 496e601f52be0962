import { unreachable } from "@/app/ui/api";
import { type Loaded, useLoaded } from "@/app/ui/use-api";
import { formatBytes } from "@/lib/protocol/files";
import { DOCUMENT_LIMITS } from "@/lib/text/documents/limits";
import type { Reader, ReaderName } from "./reader.worker";
import { loadStart, type PreviewedFile } from "./viewer";

type Reading<Name extends ReaderName> = { content: Awaited<ReturnType<Reader<Name>>> } | { problem: string };

/** Parses in a worker, so that Stop and the approvals keep answering while a large file is read. */
export function readAside<Name extends ReaderName>(name: Name, args: Parameters<Reader<Name>>): Promise<Reading<Name>> {
  const worker = new Worker(new URL("./reader.worker.ts", import.meta.url), { type: "module" });
  return new Promise<Reading<Name>>((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => reject(unreachable());
    worker.postMessage({ name, args });
  }).finally(() => worker.terminate());
}

export function useDocument<Name extends Exclude<ReaderName, "csv">>(
  name: Name,
  file: PreviewedFile,
): Loaded<Reading<Name>> {
  return useLoaded(file.url, async () => {
    const start = file.size > DOCUMENT_LIMITS.bytes ? null : await loadStart(file.url, DOCUMENT_LIMITS.bytes);
    if (start && !start.isCut) return readAside(name, [start.bytes] as Parameters<Reader<Name>>);
    return { problem: `It is larger than ${formatBytes(DOCUMENT_LIMITS.bytes)}. Download it to open it.` };
  });
}
