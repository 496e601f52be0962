import type { ReactNode } from "react";
import { Scroller } from "@/app/(app)/files/panel-parts";
import { CodeBlock } from "@/app/ui/code";
import { Markdown } from "@/app/ui/markdown";
import { useLoaded } from "@/app/ui/use-api";
import { Waiting } from "@/app/ui/waiting";
import { extensionOf, formatBytes } from "@/lib/protocol/files";
import { decodeText } from "@/lib/text/decode";
import { loadStart, NoPreview, Shortfall, type ViewerProps } from "./viewer";

const TEXT_BYTES = 256 * 1024;

export function TextViewer({ file, label, isMarkdown }: ViewerProps & { isMarkdown: boolean }): ReactNode {
  const loaded = useLoaded(file.url, () => loadText(file.url));
  if (!loaded.data) return <Waiting {...loaded} />;
  const { text, isCut } = loaded.data;
  if (text === null) return <NoPreview />;
  return (
    <>
      <Shortfall
        notes={[isCut && `This shows the first ${formatBytes(TEXT_BYTES)}. Download the file for the rest.`]}
      />
      <Scroller label={label}>
        {isMarkdown ? <Markdown>{text}</Markdown> : <CodeBlock code={text} language={extensionOf(file.name)} />}
      </Scroller>
    </>
  );
}

/** The text is null for a binary file. */
async function loadText(url: string): Promise<{ text: string | null; isCut: boolean }> {
  const { bytes, isCut } = await loadStart(url, TEXT_BYTES);
  const text = await decodeText(bytes, { isCut });
  // Drops the last, partial line, which could show a wrong value.
  return { text: isCut && text ? text.slice(0, text.lastIndexOf("\n") + 1 || undefined) : text, isCut };
}
