import { Clock, type LucideIcon } from "lucide-react";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { cn } from "@/app/ui/cn";
import { formatDuration } from "@/app/ui/format";
import { useNow } from "@/app/ui/time";
import { openCard } from "./card-view";
import { anchorOf, useLinkedId } from "./link";

function TimeLeft({ until }: { until: string }): ReactNode {
  const now = useNow(1000);
  if (now === null) return null;
  const left = Date.parse(until) - now;
  return (
    <span
      title={`Expires ${new Date(until).toLocaleString()}`}
      className={cn("flex items-center gap-1 text-xs tabular-nums", left < 60_000 && "font-medium text-danger")}
    >
      <Clock aria-hidden className="size-3.5" />
      {left < 1000 ? "Expiring" : `${formatDuration(left - (left % 1000))} left`}
    </span>
  );
}

interface WaitingCardProps extends Omit<ComponentProps<"section">, "title"> {
  gateId: string;
  /** The name that screen readers give the card. */
  label: string;
  icon: LucideIcon;
  title: ReactNode;
  expiresAt: string;
  danger?: boolean;
  /** Keeps a one-line title, and a diff's file name under it, in view on a card that is taller than the screen. */
  pinTitle?: boolean;
}

/** The frame of anything that holds a run until a person responds. It never takes focus from someone who is typing. */
export function WaitingCard(props: WaitingCardProps): ReactNode {
  const { gateId, label, icon: Icon, title, expiresAt, danger, pinTitle, children, ...rest } = props;
  const card = useRef<HTMLElement>(null);
  const isLinked = useLinkedId() === gateId;
  useEffect(() => {
    if (isLinked) openCard(card.current);
  }, [isLinked]);

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    rest.onKeyDown?.(event);
    // Escape leaves one thing at a time: a field for its card, and only then the card.
    const inField = event.target instanceof Element && event.target.matches("input, textarea");
    if (event.key !== "Escape" || event.nativeEvent.isComposing || !(inField || event.defaultPrevented)) return;
    if (!event.currentTarget.contains(event.target as Node)) return;
    event.preventDefault();
    card.current?.focus({ preventScroll: true });
  }

  return (
    <section
      {...rest}
      ref={card}
      id={anchorOf(gateId)}
      onKeyDown={onKeyDown}
      aria-label={label}
      tabIndex={-1}
      data-waiting
      className={cn(
        "group/card relative rounded-2xl border bg-surface shadow-float outline-accent pointer-fine:focus:outline-2",
        danger ? "border-danger/50" : "border-hold-line",
        pinTitle && "[--pinned-height:2.875rem]",
      )}
    >
      <div
        className={cn(
          "flex items-start gap-2.5 rounded-t-[0.9375rem] px-4 py-3",
          danger ? "bg-danger-soft text-danger" : "bg-hold-soft text-hold",
          pinTitle && "sticky top-0 z-10",
        )}
      >
        <Icon aria-hidden className="mt-0.5 size-[1.125rem] shrink-0" />
        <h2 className="min-w-0 flex-1 text-[0.9375rem] font-semibold whitespace-pre-wrap text-ink wrap-anywhere">
          {title}
        </h2>
        <span className="mt-[0.1875rem] shrink-0">
          <TimeLeft until={expiresAt} />
        </span>
      </div>
      <div className="flex flex-col gap-3 p-4">{children}</div>
    </section>
  );
}
