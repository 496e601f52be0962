"use client";

import { lazy, type ReactNode, Suspense } from "react";

function PlainText({ children }: { children: string; streaming?: boolean }): ReactNode {
  return <p className="whitespace-pre-wrap">{children}</p>;
}

// If the renderer cannot be fetched, the text is still there to read.
const MarkdownBody = lazy(() =>
  import("./markdown-body").then(
    (module) => ({ default: module.MarkdownBody }),
    () => ({ default: PlainText }),
  ),
);

/** `streaming` closes unfinished emphasis, links and fences while the text grows. */
export function Markdown({ children, streaming }: { children: string; streaming?: boolean }): ReactNode {
  return (
    <div className="prose">
      <Suspense fallback={<PlainText>{children}</PlainText>}>
        <MarkdownBody streaming={streaming}>{children}</MarkdownBody>
      </Suspense>
    </div>
  );
}
