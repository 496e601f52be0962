import type { ReactNode } from "react";
import { Waiting } from "@/app/ui/waiting";
import { FramedPage } from "./framed-page";
import { useDocument } from "./read-aside";
import { NoPreview, type ViewerProps } from "./viewer";

const PAPER = `<!doctype html><style>
  body { max-width: 44rem; margin: 0 auto; padding: 1rem 1.5rem 2rem; font: 15px/1.6 system-ui, sans-serif; color: #1e2321; overflow-wrap: break-word }
  h1, h2, h3 { line-height: 1.25; margin: 1.2em 0 0.5em }
  h1 { font-size: 1.5rem }
  h2 { font-size: 1.2rem }
  img { max-width: 100% }
  table { border-collapse: collapse; min-width: 100%; margin: 1em 0; font-size: 14px }
  td, th { border: 1px solid #cbc8bf; padding: 0.3em 0.6em; text-align: left; vertical-align: top }
  :is(td, th) p { margin: 0 }
  a { color: #14665a }
</style>`;

export default function WordViewer({ file, label }: ViewerProps): ReactNode {
  const { data, ...loading } = useDocument("word", file);
  if (!data) return <Waiting {...loading} />;
  if ("problem" in data) return <NoPreview>{data.problem}</NoPreview>;
  const { html, margins, hasCharts } = data.content;
  return (
    <>
      <FramedPage label={label} page={PAPER + html} />
      <div className="max-h-24 shrink-0 overflow-y-auto border-t px-3 py-2.5 text-xs text-muted">
        {margins.length > 0 && <p className="text-ink">Header and footer: {margins.join(" · ")}</p>}
        <p>Download the file to see its {hasCharts && "charts, "}fonts, colours and page layout.</p>
      </div>
    </>
  );
}
