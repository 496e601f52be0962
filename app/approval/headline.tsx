import type { ReactNode } from "react";
import { cn } from "@/app/ui/cn";
import { InlineCode } from "@/app/ui/code";

/** A summary of effects, which sets its names between backticks. */
export function Summary({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]*)`/).map((piece, place) =>
    // biome-ignore lint/suspicious/noArrayIndexKey: a sentence's pieces never move
    place % 2 ? <InlineCode key={place}>{piece}</InlineCode> : piece,
  );
}

/** Pinned, a longer sentence would cover a phone's screen. */
const PINNED_CHARS = 160;

/**
 * The one sentence that a card leads with when its call has been tried, and under it how that is known. On a card that is
 * taller than the screen it stays under the title, so that nobody sees Approve without it. On a phone that is held
 * sideways it would cover all the rest.
 */
export function Headline({ summary, children }: { summary: string; children?: ReactNode }): ReactNode {
  return (
    <>
      <p
        className={cn(
          "-mx-3 -my-2 bg-surface px-3 py-2 text-[1.0625rem] leading-snug font-semibold text-pretty wrap-anywhere sm:text-lg",
          summary.length <= PINNED_CHARS && "sticky top-(--pinned-height) z-5 short:static",
        )}
      >
        <Summary text={summary} />
      </p>
      {children && <p className="-mt-1 text-muted">{children}</p>}
    </>
  );
}
