import { setTimeout as sleep } from "node:timers/promises";
import type { Usage } from "@/lib/protocol/common";
import { attemptReply } from "./attempt";
import { ModelError } from "./errors";
import { ReplyText } from "./reply-text";
import type { DeltaListener, ModelEndpoint, ModelReply, ModelRequest } from "./types";

const MAX_ATTEMPTS = 6;
const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 120_000;

export interface Retry {
  /** The number of the attempt that failed, from 1. */
  attempt: number;
  delayMs: number;
  reason: string;
}

export interface CompleteOptions {
  signal: AbortSignal;
  onDelta?: DeltaListener;
  /** Awaited before each wait. The deltas so far belong to the failed attempt: the next one starts afresh. */
  onRetry?(retry: Retry): Promise<void>;
  /** Awaited after each attempt that the provider may charge for: a whole one, a stopped one, or one that broke midway. */
  onSpent?(reported: Usage | null, outputBytes: number): Promise<void>;
}

/** Asks a model for its next reply, through either protocol, and tries again after failures that may pass. */
export async function complete(
  endpoint: ModelEndpoint,
  request: ModelRequest,
  { signal, onDelta, onRetry, onSpent }: CompleteOptions,
): Promise<ModelReply> {
  for (let attempt = 1; ; attempt++) {
    signal.throwIfAborted();
    const text = new ReplyText(onDelta);
    const reply = await attemptReply(endpoint, request, signal, text).catch(async (error: unknown) => {
      if (text.bytes > 0 || signal.aborted) await onSpent?.(null, text.bytes);
      if (!(error instanceof ModelError) || error.code !== "unavailable") throw error;
      const delayMs = delayAfter(error, attempt);
      await onRetry?.({ attempt, delayMs, reason: error.message });
      await sleep(delayMs, undefined, { signal });
    });
    if (!reply) continue;
    await onSpent?.(reply.usage, text.bytes);
    return reply;
  }
}

/** Throws where waiting would not help. */
function delayAfter({ message, retryAfterMs }: ModelError, attempt: number): number {
  if (attempt === MAX_ATTEMPTS) {
    const advice = "Try again later, or choose another model.";
    throw new ModelError("unavailable", `${message} Holdpoint tried ${MAX_ATTEMPTS} times. ${advice}`);
  }
  if (retryAfterMs !== null && retryAfterMs > LONGEST_DELAY_MS) {
    const minutes = Math.ceil(retryAfterMs / 60_000);
    throw new ModelError("unavailable", `${message} Try again in ${minutes} minutes, or choose another model.`);
  }
  // The jitter keeps runs that failed together from coming back together.
  return retryAfterMs ?? Math.round(FIRST_DELAY_MS * 2 ** (attempt - 1) * (1 - Math.random() / 4));
}
