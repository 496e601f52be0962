import { type ComponentType, lazy, type ReactNode, Suspense, useState } from "react";
import { inlineUrl } from "@/app/ui/linked-files";
import { Waiting } from "@/app/ui/waiting";
import type { FileKind } from "./file-kinds";
import { Scroller } from "./panel-parts";
import { TextViewer } from "./viewers/text-viewer";
import { NoPreview, type PreviewedFile, type ViewerProps } from "./viewers/viewer";

/** A viewer that cannot be fetched must not take the conversation down with it. */
function fetched(load: () => Promise<{ default: ComponentType<ViewerProps> }>): ComponentType<ViewerProps> {
  return lazy(() => load().catch(() => ({ default: () => <NoPreview>Reload the page to see this file.</NoPreview> })));
}

const VIEWERS: Record<FileKind["preview"], ComponentType<ViewerProps>> = {
  none: () => <NoPreview />,
  image: ImageViewer,
  pdf: PdfViewer,
  text: (props) => <TextViewer {...props} isMarkdown={false} />,
  markdown: (props) => <TextViewer {...props} isMarkdown />,
  html: fetched(() => import("./viewers/report-viewer")),
  table: fetched(() => import("./viewers/csv-viewer")),
  workbook: fetched(() => import("./viewers/workbook-viewer")),
  word: fetched(() => import("./viewers/word-viewer")),
  slides: fetched(() => import("./viewers/slides-viewer")),
};

export function Preview({ file, as }: { file: PreviewedFile; as: FileKind["preview"] }): ReactNode {
  if (file.size === 0) return <NoPreview>This file is empty.</NoPreview>;
  const Viewer = VIEWERS[as];
  return (
    <Suspense fallback={<Waiting />}>
      <Viewer file={file} label={`Preview of ${file.name}`} />
    </Suspense>
  );
}

function PdfViewer({ file, label }: ViewerProps): ReactNode {
  if (!navigator.pdfViewerEnabled) return <NoPreview />;
  return <iframe title={label} src={inlineUrl(file.url)} className="min-h-0 w-full flex-1" />;
}

function ImageViewer({ file, label }: ViewerProps): ReactNode {
  const [broken, setBroken] = useState(false);
  if (broken) return <NoPreview>This image could not be loaded.</NoPreview>;
  return (
    <Scroller label={label} className="grid place-items-center bg-sunken">
      {/* biome-ignore lint/performance/noImgElement: Next's optimiser fetches without the person's login */}
      <img
        src={inlineUrl(file.url)}
        alt={file.name}
        onError={() => setBroken(true)}
        className="max-w-full bg-white shadow-card"
      />
    </Scroller>
  );
}
