"use client";

import { type ReactNode, useMemo, useState } from "react";
import { cn } from "./cn";
import { CodeText } from "./code";
import { type DiffLine, parseDiff } from "./diff-lines";
import { plural } from "./format";

const FIRST_LINES = 40;
const MORE_LINES = 2000;

const LOOKS: Record<DiffLine["kind"], { sign: string; className?: string }> = {
  added: { sign: "+", className: "bg-ok-soft" },
  removed: { sign: "−", className: "bg-danger-soft" },
  same: { sign: "" },
  note: { sign: "", className: "bg-sunken text-muted" },
};

/** A unified diff of one file. Long lines wrap, so that nothing is out of sight. */
export function DiffView({ diff, title, className }: { diff: string; title?: string; className?: string }): ReactNode {
  const lines = useMemo(() => parseDiff(diff), [diff]);
  const [shown, setShown] = useState(FIRST_LINES);
  const count = (kind: DiffLine["kind"]): number => lines.filter((line) => line.kind === kind).length;

  return (
    <figure
      className={cn("min-w-0 overflow-hidden rounded-xl border bg-surface font-mono text-[0.8125rem]", className)}
    >
      <figcaption className="flex gap-2 border-b bg-sunken px-3.5 py-2">
        <span className="min-w-0 flex-1 wrap-anywhere">{title && <CodeText code={title} reveal />}</span>
        <span className="text-ok">+{count("added")}</span>
        <span className="text-danger">−{count("removed")}</span>
      </figcaption>
      {lines.length === 0 && <p className="px-3.5 py-2 font-sans text-muted">No lines change.</p>}
      {lines.slice(0, shown).map(({ kind, text, number }, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a diff's lines never move
        <div key={position} className={cn("flex leading-relaxed", LOOKS[kind].className)}>
          <span aria-hidden className="w-11 shrink-0 pr-2 text-right text-muted select-none">
            {number}
          </span>
          <span className="w-4 shrink-0 text-muted select-none">{LOOKS[kind].sign}</span>
          <span className="min-w-0 flex-1 pr-3 whitespace-pre-wrap wrap-anywhere">
            <CodeText code={text} reveal />
          </span>
        </div>
      ))}
      {lines.length > shown && (
        <button
          type="button"
          onClick={() => setShown(shown + MORE_LINES)}
          className="w-full border-t bg-sunken py-2 font-sans font-medium text-accent -outline-offset-2 hover:bg-hover"
        >
          Show {plural(lines.length - shown, "more line")}
        </button>
      )}
    </figure>
  );
}
