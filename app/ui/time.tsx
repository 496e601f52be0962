"use client";

import { type ReactNode, useCallback, useSyncExternalStore } from "react";
import { cn } from "./cn";
import { formatDuration } from "./format";

const MINUTE = 60_000;
const WEEK = 7 * 24 * 60 * MINUTE;

/** The time, in steps of `stepMs`. Null on the server, which knows neither the reader's clock nor their time zone. */
export function useNow(stepMs: number): number | null {
  const subscribe = useCallback(
    (tick: () => void) => {
      const timer = setInterval(tick, stepMs);
      return () => clearInterval(timer);
    },
    [stepMs],
  );
  return useSyncExternalStore(
    subscribe,
    () => Math.ceil(Date.now() / stepMs) * stepMs,
    () => null,
  );
}

function relative(date: Date, now: number): string {
  const distance = Math.abs(now - date.getTime());
  if (distance < MINUTE) return "just now";
  if (distance > WEEK) return date.toLocaleDateString(undefined, { dateStyle: "medium" });
  return date.getTime() < now ? `${formatDuration(distance)} ago` : `in ${formatDuration(distance)}`;
}

interface TimeProps {
  value: string;
  /** The date and the time of day, in place of "5 min ago". */
  exact?: boolean;
  className?: string;
}

export function Time({ value, exact, className }: TimeProps): ReactNode {
  const now = useNow(15_000);
  const date = new Date(value);
  const full = now === null ? undefined : date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  return (
    <time dateTime={value} title={full} className={cn("whitespace-nowrap", now === null && "invisible", className)}>
      {now === null ? value.slice(0, 10) : exact ? full : relative(date, now)}
    </time>
  );
}
