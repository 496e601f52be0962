import { type ReactNode, use } from "react";
import { type FileFinder, LinkedFiles } from "@/app/ui/linked-files";
import { useLoaded } from "@/app/ui/use-api";
import { Waiting } from "@/app/ui/waiting";
import { formatBytes } from "@/lib/protocol/files";
import { NOTHING, Report } from "@/lib/text/report";
import { FramedPage } from "./framed-page";
import { loadStart, NoPreview, type ViewerProps } from "./viewer";

const MOST_BYTES = 50 * 1024 * 1024;
const MOST_FILES = 300;

export default function ReportViewer({ file, label }: ViewerProps): ReactNode {
  const finder = use(LinkedFiles);
  // A report is often attached before its files, and may be open by the time they come.
  const { data, ...loading } = useLoaded(file.url, () => loadReport(file.url, finder), { reloadOn: finder });
  if (data === undefined) return <Waiting {...loading} />;
  if (data === null)
    return <NoPreview>{`It is larger than ${formatBytes(MOST_BYTES)}. Download it to open it.`}</NoPreview>;
  const { report, page, loadedAt } = data;
  const fileAt = (reference: string) => report.address(reference).then((found) => (found === NOTHING ? null : found));
  return <FramedPage key={loadedAt} label={label} page={page} missing={report.missing} fileAt={fileAt} />;
}

async function loadReport(
  url: string,
  { from, find }: FileFinder,
): Promise<{ report: Report; page: string; loadedAt: number } | null> {
  const { bytes, isCut } = await loadStart(url, MOST_BYTES);
  if (isCut) return null;
  const left = { files: MOST_FILES, bytes: MOST_BYTES };
  const report = new Report(from, async (path) => {
    const found = left.files-- > 0 && left.bytes > 0 && find(path);
    const start = found && (await loadStart(found.url, left.bytes).catch(() => null));
    if (!start || start.isCut || start.bytes.length > left.bytes) return null;
    left.bytes -= start.bytes.length;
    return start.bytes;
  });
  return { report, page: await report.page(bytes), loadedAt: performance.now() };
}
