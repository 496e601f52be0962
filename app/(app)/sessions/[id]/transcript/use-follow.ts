import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Follower } from "./follower";

interface Follow {
  scroller: RefObject<HTMLDivElement | null>;
  /** Whether the end is out of view. */
  away: boolean;
  /** Goes to the end, or to a card that waits before it. */
  follow(): void;
  toEnd(): void;
  /** Keeps the scroll position while content is added above it. */
  keepingPlace(change: () => void): void;
}

interface Place {
  row: Element;
  top: number;
}

/** A row marks the reader's place better than a distance, since rows change height as their scripts arrive. */
function firstRowIn(view: Element): Place | undefined {
  const rows = [...(view.firstElementChild?.children ?? [])];
  const row = rows.find((each) => each.getBoundingClientRect().bottom > view.getBoundingClientRect().top);
  return row && { row, top: row.getBoundingClientRect().top };
}

/** Keeps what is new in a conversation in view, until the reader scrolls or opens something to read. */
export function useFollow(ready: boolean): Follow {
  const scroller = useRef<HTMLDivElement>(null);
  const follower = useRef<Follower>(null);
  const readEarly = useRef<Place>(undefined);
  const [away, setAway] = useState(false);

  useLayoutEffect(() => {
    const view = scroller.current;
    if (!view?.firstElementChild) return;
    if (!ready) {
      // Before hydration the column is reversed, so `scrollTop` is negative once the reader has scrolled up.
      if (view.scrollTop < 0) readEarly.current = firstRowIn(view);
      return;
    }
    const moving = new Follower(view);
    follower.current = moving;
    const early = readEarly.current;
    if (early) moving.leaveAt(view.scrollTop + early.row.getBoundingClientRect().top - early.top);

    const onScroll = (): void => {
      moving.settle();
      setAway(moving.isAway);
    };
    const onUse = ({ target, type }: Event): void => {
      if (target instanceof Element) moving.used(target, type === "click");
    };
    const stop = new AbortController();
    view.addEventListener("scroll", onScroll, stop);
    view.addEventListener("click", onUse, stop);
    view.addEventListener("focusin", onUse, stop);
    const resized = new ResizeObserver(() => {
      moving.resized();
      setAway(moving.isAway);
    });
    resized.observe(view);
    resized.observe(view.firstElementChild);
    // A card can give way to another of the same height.
    const changed = new MutationObserver(onScroll);
    changed.observe(view.firstElementChild, { childList: true });
    onScroll();
    return () => {
      stop.abort();
      resized.disconnect();
      changed.disconnect();
    };
  }, [ready]);

  const follow = useCallback(() => follower.current?.follow(), []);
  const toEnd = useCallback(() => follower.current?.leaveAt(scroller.current?.scrollHeight ?? 0), []);

  const keepingPlace = useCallback((change: () => void) => {
    const view = scroller.current;
    if (!view) return;
    const fromEnd = view.scrollHeight - view.scrollTop;
    flushSync(change);
    view.scrollTop = view.scrollHeight - fromEnd;
  }, []);

  return { scroller, away, follow, toEnd, keepingPlace };
}
