import { useEffect, useEffectEvent } from "react";
import { unreachable } from "./api";

const RECONNECTED = "holdpoint:reconnected";

export function announceReconnection(): void {
  dispatchEvent(new Event(RECONNECTED));
}

/** Calls `recover` when the server is back, if `error` says that it cannot be reached. */
export function useReconnect(error: string | null | undefined, recover: () => void): void {
  const onBack = useEffectEvent(recover);
  const isCutOff = error === unreachable().message;
  useEffect(() => {
    if (!isCutOff) return;
    const stop = new AbortController();
    for (const event of [RECONNECTED, "online"]) addEventListener(event, () => onBack(), stop);
    return () => stop.abort();
  }, [isCutOff]);
}
