// biome-ignore-all lint/suspicious/noArrayIndexKey: slides and what is on them never move
import { type ReactNode, useCallback, useState } from "react";
import { Scroller } from "@/app/(app)/files/panel-parts";
import { plural } from "@/app/ui/format";
import { Waiting } from "@/app/ui/waiting";
import { extensionOf } from "@/lib/protocol/files";
import type { SlideBlock } from "@/lib/text/documents/slides";
import { useDocument } from "./read-aside";
import { NoPreview, type ViewerProps } from "./viewer";

export default function SlidesViewer({ file, label }: ViewerProps): ReactNode {
  const { data, ...loading } = useDocument("slides", file);
  if (!data) return <Waiting {...loading} />;
  if ("problem" in data) return <NoPreview>{data.problem}</NoPreview>;
  return (
    <>
      <Scroller label={label} className="bg-sunken">
        <ol className="flex flex-col gap-5">
          {data.content.map(({ isHidden, blocks, notes }, index) => (
            <li key={index}>
              <p className="mb-1.5 text-xs text-muted">
                Slide {index + 1}
                {isHidden && " (hidden)"}
              </p>
              <div className="prose min-h-32 rounded-xl border bg-surface p-5 shadow-card">
                {blocks.map((block, at) => (
                  <Block key={at} block={block} />
                ))}
              </div>
              {notes && <p className="mt-1.5 whitespace-pre-line text-muted wrap-anywhere">Notes: {notes}</p>}
            </li>
          ))}
        </ol>
      </Scroller>
      <p className="shrink-0 border-t px-3 py-3 text-xs text-muted">
        {plural(data.content.length, "slide")}. Download the file to see its design.
      </p>
    </>
  );
}

function Block({ block }: { block: SlideBlock }): ReactNode {
  if (block.kind === "title") return <h3 className="text-lg">{block.text}</h3>;
  if (block.kind === "image") return <Picture {...block} />;
  if (block.kind === "text") {
    return block.paragraphs.map(({ text, level }, index) => (
      <p
        key={index}
        dir="auto"
        style={{ marginInlineStart: `${level * 1.25}rem` }}
        className="my-1.5 whitespace-pre-line"
      >
        {text}
      </p>
    ));
  }
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll by keyboard
    <figure tabIndex={0} className="overflow-x-auto rounded-xl border">
      <table>
        {block.kind === "chart" && (
          <caption className="px-3 py-2 text-left text-muted">
            The values of a chart{block.caption && `: ${block.caption}`}
          </caption>
        )}
        <tbody>
          {block.rows.map((row, index) => (
            <tr key={index} className="whitespace-pre-line">
              {row.map((cell, column) => (index === 0 ? <th key={column}>{cell}</th> : <td key={column}>{cell}</td>))}
            </tr>
          ))}
        </tbody>
      </table>
    </figure>
  );
}

function Picture({ description, path, bytes }: SlideBlock & { kind: "image" }): ReactNode {
  const [broken, setBroken] = useState(false);
  const show = useCallback(
    (image: HTMLImageElement) => {
      // A blob has the app's origin, so it must never be taken for SVG. Browsers tell the other kinds by their content.
      const url = URL.createObjectURL(new Blob([bytes as BlobPart], { type: "image/png" }));
      image.src = url;
      return () => URL.revokeObjectURL(url);
    },
    [bytes],
  );
  if (broken)
    return (
      <p className="text-sm text-muted">A picture in {extensionOf(path).toUpperCase()}, which cannot be shown here.</p>
    );
  return (
    // biome-ignore lint/performance/noImgElement: it is in memory, where Next's optimiser cannot reach
    <img
      ref={show}
      alt={description || "Picture"}
      onError={() => setBroken(true)}
      className="my-3 max-h-96 max-w-full bg-white last:mb-0"
    />
  );
}
