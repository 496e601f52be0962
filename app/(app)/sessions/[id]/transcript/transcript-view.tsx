import { ArrowDown } from "lucide-react";
import { Fragment, type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { useChat } from "@/app/(app)/sessions/[id]/chat-context";
import { DecideAll } from "@/app/approval/decide-all";
import { likeCalls } from "@/app/approval/like-calls";
import { Button, IconButton } from "@/app/ui/button";
import { cn } from "@/app/ui/cn";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { useHydrated } from "@/app/ui/use-hydrated";
import { endsOfTurns, type Item, lastTurn, openApprovalOf, waitsForPerson } from "@/lib/transcript/items";
import type { Transcript } from "@/lib/transcript/transcript";
import { UserMessage } from "./messages";
import { Row } from "./row";
import { ForkFromHere, TurnActions } from "./turn-actions";
import { useFollow } from "./use-follow";

/** Loads by itself as it scrolls into view. */
function EarlierTurns({ load }: { load(): Promise<void> }): ReactNode {
  const { run, pending, error } = useAction({ refresh: false });
  const button = useRef<HTMLButtonElement>(null);
  const onSeen = useEffectEvent(() => pending || run(load));
  useEffect(() => {
    const seen = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && onSeen());
    if (button.current) seen.observe(button.current);
    return () => seen.disconnect();
  }, []);

  return (
    <>
      <Button
        ref={button}
        variant="ghost"
        size="sm"
        pending={pending}
        onClick={() => run(load)}
        className="self-center"
      >
        Show earlier messages
      </Button>
      <ErrorNotice error={error} />
    </>
  );
}

interface TranscriptViewProps {
  transcript: Transcript;
  fetchEarlier(): Promise<() => void>;
}

export function TranscriptView({ transcript, fetchEarlier }: TranscriptViewProps): ReactNode {
  const { items, unread, run, hasEarlier } = transcript;
  const { isOwner, canContinue, onDecided } = useChat();
  const hydrated = useHydrated();
  const { scroller, away, follow, toEnd, keepingPlace } = useFollow(hydrated);
  const turn = lastTurn([...transcript.opening, ...items]);
  const withoutFork = run?.id ?? (canContinue && turn[0]?.runId);
  const forkable = new Set(endsOfTurns(items).flatMap(({ runId, key }) => (runId === withoutFork ? [] : key)));
  const unreadNote = items.some(waitsForPerson)
    ? "The agent reads this once the request above is settled"
    : "The agent reads this at its next step";

  const lastSent = unread.at(-1)?.key ?? items.findLast(({ kind }) => kind === "user")?.key;
  // Steering is shown below any card that waits, while a new turn may bring a card that must open at its start.
  const onSent = useEffectEvent(() => (unread.length > 0 ? toEnd() : follow()));
  const sentBeforeOpening = useRef(lastSent);
  useEffect(() => {
    if (isOwner && lastSent !== sentBeforeOpening.current) onSent();
  }, [isOwner, lastSent]);

  const together = likeCalls(items.flatMap((item) => openApprovalOf(item) ?? []));
  function decideAllAfter(item: Item): ReactNode {
    const requests = together.get(openApprovalOf(item)?.approval_id ?? "");
    if (!requests || !item.runId || !isOwner) return null;
    return <DecideAll runId={item.runId} requests={requests} viewerIs="owner" onDecided={onDecided} />;
  }

  return (
    <div className="relative min-h-0 flex-1">
      {/* A reversed column starts at its end, which shows the right part of the page before any script has run. */}
      <div
        ref={scroller}
        data-scroller
        className={cn("relative flex h-full overflow-y-auto", hydrated ? "flex-col" : "flex-col-reverse")}
      >
        <div
          role="log"
          aria-label="Conversation"
          aria-busy={items.some((item) => item.kind === "assistant" && item.status === "streaming")}
          className="mx-auto mb-auto flex w-full max-w-3xl shrink-0 flex-col gap-3 px-4 py-6 sm:px-6"
        >
          {hasEarlier && <EarlierTurns load={async () => keepingPlace(await fetchEarlier())} />}
          {items.length === 0 && !hasEarlier && <p className="mt-[20dvh] text-center text-muted">No messages yet.</p>}
          {items.map((item) => (
            <Fragment key={item.key}>
              <Row item={item} />
              {decideAllAfter(item)}
              {item.runId && forkable.has(item.key) && <ForkFromHere runId={item.runId} />}
            </Fragment>
          ))}
          {unread.map((item) => (
            <UserMessage key={item.key} item={item} note={unreadNote} />
          ))}
          {canContinue && !run && turn.length > 0 && <TurnActions turn={turn} />}
        </div>
      </div>
      <div className="pointer-events-none absolute inset-x-3 bottom-0 h-4 bg-linear-to-t from-canvas" />
      {away && (
        <IconButton
          icon={ArrowDown}
          label="Go to the end"
          variant="secondary"
          onClick={toEnd}
          className="absolute bottom-2 left-1/2 -translate-x-1/2 rounded-full shadow-float short:right-0 short:left-auto"
        />
      )}
    </div>
  );
}
