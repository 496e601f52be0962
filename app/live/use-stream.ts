import { createParser, type EventSourceMessage } from "eventsource-parser";
import { useEffect, useEffectEvent, useState } from "react";
import { announceReconnection } from "@/app/ui/use-reconnect";
import { useTabPosition } from "./tab-position";

export type Connection = "connected" | "reconnecting" | "gone";

/** The server sends something at least every 15 s, so a longer silence is a dead connection. */
const SILENCE_MS = 40_000;
const POLL_MS = 600;
const RECONNECT_MS = 250;
const LONGEST_BACKOFF_MS = 4000;

interface Reader {
  /** Asked at each attempt, so that it can name the last event seen. */
  url(): string;
  onOpen?(): void;
  onFrame(frame: EventSourceMessage): void;
}

/** How long a tab that may not hold the stream open waits between polls. Null is to wait until it may. */
interface PollPauses {
  behind: number;
  hidden: number | null;
}

/** Reads until the stream ends, or for a moment if `briefly`. Gives the HTTP status, or 0 if there was no answer. */
async function read(reader: Reader, briefly: boolean, stop: AbortSignal): Promise<number> {
  const attempt = new AbortController();
  const abort = (): void => attempt.abort();
  stop.addEventListener("abort", abort, { signal: attempt.signal });
  addEventListener("offline", abort, { signal: attempt.signal });
  let deadline = setTimeout(abort, SILENCE_MS);
  const allow = (ms: number): void => {
    clearTimeout(deadline);
    deadline = setTimeout(abort, ms);
  };

  let status = 0;
  try {
    const response = await fetch(reader.url(), { signal: attempt.signal, cache: "no-store" });
    status = response.status;
    if (!response.ok || !response.body) return status;
    reader.onOpen?.();
    if (briefly) allow(POLL_MS);
    const parser = createParser({ onEvent: reader.onFrame });
    const chunks = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await chunks.read(); !chunk.done; chunk = await chunks.read()) {
      if (!briefly) allow(SILENCE_MS);
      parser.feed(chunk.value);
    }
  } catch {
    // A dropped connection is expected: the next attempt resumes it.
  } finally {
    clearTimeout(deadline);
    abort();
  }
  return status;
}

/**
 * Follows a stream of server-sent events for as long as the component lives, through restarts and lost networks. One
 * that is gone is tried again whenever `retryOn` is a different value.
 */
export function useStream(reader: Reader & { pausesMs: PollPauses; retryOn?: unknown }): Connection {
  const position = useTabPosition();
  const polls = position !== "front";
  const pauseMs = polls ? reader.pausesMs[position] : RECONNECT_MS;
  const [connection, setConnection] = useState<Connection>("connected");
  const url = useEffectEvent(reader.url);
  const onFrame = useEffectEvent(reader.onFrame);
  const onOpen = useEffectEvent(() => {
    if (connection === "reconnecting") announceReconnection();
    setConnection("connected");
    reader.onOpen?.();
  });

  const retryOn = useEffectEvent(() => reader.retryOn);
  const [refusal, setRefusal] = useState<{ askedOn: unknown } | null>(null);
  const isRefused = refusal !== null && refusal.askedOn === reader.retryOn;

  useEffect(() => {
    if (isRefused || pauseMs === null) return;
    const stop = new AbortController();
    let timer: ReturnType<typeof setTimeout>;
    const follow = async (backoffMs: number): Promise<void> => {
      const askedOn = retryOn();
      const status = await read({ url, onOpen, onFrame }, polls, stop.signal);
      if (stop.signal.aborted) return;
      // The page itself sends a person who is signed out to the sign-in form, and back again afterwards.
      if (status === 401) return location.reload();
      if (status === 403 || status === 404) {
        setConnection("gone");
        // The answer may be older than the change that would let it in.
        if (askedOn === retryOn()) return setRefusal({ askedOn });
      } else if (status !== 200) setConnection("reconnecting");
      const nextBackoffMs = status === 200 ? 0 : Math.min(backoffMs * 2 + 250, LONGEST_BACKOFF_MS);
      timer = setTimeout(follow, pauseMs + nextBackoffMs, nextBackoffMs);
    };
    void follow(0);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [polls, pauseMs, isRefused]);

  return connection;
}
