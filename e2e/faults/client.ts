import { setTimeout as sleep } from "node:timers/promises";
import { apiClient } from "@/lib/services/testing/client";

const REQUEST_TIMEOUT_MS = 8000;
export const RETRY_MS = 100;

/** Null if the request fails or takes too long. */
export function inTime(ask) {
  const patience = new AbortController();
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(patience.abort() ?? null), REQUEST_TIMEOUT_MS);
    ask((request) => fetch(request, { signal: patience.signal }))
      .then(resolve, () => resolve(null))
      .finally(() => clearTimeout(timer));
  });
}

/** Asks any web process, and asks again until one gives a real answer, as a careful client would. */
export async function insist({ origins, token, random }, method, path, body?, headers?) {
  for (;;) {
    const answer = await inTime((send) =>
      apiClient(random.pick(origins), token, send).call(method, path, body, headers),
    );
    if (answer?.status === 500) throw new Error(`${method} ${path} answered 500`);
    if (answer && answer.status !== 503) return answer;
    await sleep(RETRY_MS);
  }
}
