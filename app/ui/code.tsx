"use client";

import { Fragment, type ReactNode, useMemo } from "react";
import { cn } from "./cn";
import { CopyButton } from "./copy-button";
import { type Looks, type Piece, toPieces } from "./text-pieces";
import { useColours } from "./use-colours";

function renderPiece({ start, text, colour, marked, dangerous, standIn }: Piece): ReactNode {
  if (standIn) {
    const lineBreak = text.startsWith("\n") && "\n";
    return (
      <Fragment key={start}>
        {lineBreak}
        <span className="mx-px rounded border border-danger/50 bg-danger-soft px-1 text-[0.8em] whitespace-nowrap text-danger">
          {standIn}
        </span>
        {lineBreak}
      </Fragment>
    );
  }
  if (marked || dangerous) {
    return (
      <mark
        key={start}
        style={{ color: colour }}
        data-at-issue={dangerous || undefined}
        className={cn(
          "border-b-2 py-0.5 text-inherit",
          dangerous ? "border-danger bg-danger/15 font-semibold" : "border-hold-line bg-hold-line/25",
        )}
      >
        {text}
      </mark>
    );
  }
  return colour ? (
    <span key={start} style={{ color: colour }}>
      {text}
    </span>
  ) : (
    text
  );
}

interface CodeTextProps extends Omit<Looks, "colours"> {
  code: string;
  /** A language's name or a file extension. */
  language?: string;
}

/** Bare text, to go inside an element of your own. */
export function CodeText({ code, language, marks, dangers, reveal }: CodeTextProps): ReactNode {
  const colours = useColours(code, language);
  return useMemo(
    () => toPieces(code, { colours, marks, dangers, reveal }).map(renderPiece),
    [code, colours, marks, dangers, reveal],
  );
}

/** A command, path or pattern within a sentence or a cell. */
export function InlineCode({ children, className }: { children: string; className?: string }): ReactNode {
  return (
    <code
      className={cn("rounded bg-hover box-decoration-clone px-1 py-px text-[0.9em] text-ink wrap-anywhere", className)}
    >
      <CodeText code={children} reveal />
    </code>
  );
}

export function CodeBlock({
  title,
  className,
  ...text
}: CodeTextProps & { title?: string; className?: string }): ReactNode {
  return (
    <figure className={cn("relative flex min-w-0 flex-col overflow-hidden rounded-xl border bg-sunken", className)}>
      {title && <figcaption className="truncate border-b py-2.5 pr-10 pl-3.5 text-xs text-muted">{title}</figcaption>}
      {/* The hanging indent tells a wrapped line from a new one, which in a shell is a new command. */}
      <pre className="overflow-auto py-2.5 pr-10 pl-3.5 indent-[2ch_hanging_each-line] text-[0.8125rem] leading-relaxed whitespace-pre-wrap wrap-anywhere">
        <code>
          <CodeText {...text} />
        </code>
      </pre>
      <CopyButton text={text.code} label="Copy code" className="absolute top-1 right-1" />
    </figure>
  );
}
