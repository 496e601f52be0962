import { setImmediate } from "node:timers/promises";
import type { Effort } from "@/lib/protocol/common";
import { ModelError } from "./errors";
import { readEvents } from "./event-stream";
import { Complaint, explainFailure, hostOf, isContextFull } from "./failures";
import { arrangeHistory } from "./history";
import type { Prompt } from "./protocol";
import { PROTOCOLS } from "./protocols";
import { originOf } from "./provider-state";
import type { ReplyText } from "./reply-text";
import { stallSecondsOf } from "./stall";
import type { ModelEndpoint, ModelReply, ModelRequest } from "./types";
import { markRevealing } from "./window";
import { knownWorkarounds, rememberWorkarounds, suggestedWorkarounds, type Workaround } from "./workarounds";

/** One try at a reply. It rejects with the signal's reason when aborted, and otherwise with a `ModelError`. */
export async function attemptReply(
  endpoint: ModelEndpoint,
  request: ModelRequest,
  signal: AbortSignal,
  text: ReplyText,
): Promise<ModelReply> {
  const connection = new AbortController();
  const hangUp = (): void => connection.abort();
  signal.addEventListener("abort", hangUp);
  // Only events count as life: a gateway's keep-alive comments go on when the model behind it is gone.
  const stallSeconds = stallSecondsOf(endpoint);
  const stall = setTimeout(hangUp, stallSeconds * 1000);

  try {
    const response = await open(endpoint, request, connection.signal);
    const reader = new PROTOCOLS[endpoint.api].Reader(text, originOf(endpoint));
    const marked = await readEvents(response, reader, () => stall.refresh() && !text.passedLimit);
    signal.throwIfAborted();
    if (text.passedLimit) {
      hangUp();
      return { ...text.finish(), calls: [], usage: null, truncated: true, cutAt: text.passedLimit };
    }
    if (reader.fromOwnRunner) markRevealing(endpoint);
    // Parsing a huge call's event and then its arguments at one go would hold up other runs.
    await setImmediate();
    const result = reader.result(marked);
    if (result) {
      // On Responses, llama.cpp and Ollama call a reply complete that their limit cut.
      const isAtLimit = (result.usage?.output_tokens ?? 0) >= (endpoint.maxOutputTokens ?? Number.POSITIVE_INFINITY);
      return { ...text.finish(), ...result, truncated: result.truncated || isAtLimit };
    }
    throw new ModelError("unavailable", `The model server at ${hostOf(endpoint)} hung up before it had finished.`);
  } catch (error) {
    signal.throwIfAborted();
    if (connection.signal.aborted) {
      const advice = "If it is only slow, an admin can raise its silence limit.";
      throw new ModelError(
        "unavailable",
        `The model server at ${hostOf(endpoint)} sent nothing for ${stallSeconds} s. ${advice}`,
      );
    }
    hangUp();
    if (error instanceof Complaint && error.words.includes('"n_ctx"')) markRevealing(endpoint);
    throw explainFailure(error, endpoint);
  } finally {
    clearTimeout(stall);
    signal.removeEventListener("abort", hangUp);
  }
}

/** Sends the request, changing it for as long as each refusal names something that can be changed. */
async function open(endpoint: ModelEndpoint, request: ModelRequest, signal: AbortSignal): Promise<Response> {
  const protocol = PROTOCOLS[endpoint.api];
  // A model that refuses one effort may well take another.
  const memoryKey = `${originOf(endpoint)} ${request.effort}`;
  const workarounds = knownWorkarounds(memoryKey);
  const bodyWith = (...more: Workaround[]): string =>
    JSON.stringify(protocol.body(promptOf(endpoint, request, new Set([...workarounds, ...more]))));

  for (;;) {
    try {
      const response = await protocol.send(promptOf(endpoint, request, workarounds), signal);
      rememberWorkarounds(memoryKey, workarounds);
      return response;
    } catch (error) {
      const suggested = error instanceof Complaint && !isContextFull(error) ? suggestedWorkarounds(error) : [];
      const next = suggested.find((workaround) => bodyWith(workaround) !== bodyWith());
      if (!next) throw error;
      workarounds.add(next);
    }
  }
}

function promptOf(endpoint: ModelEndpoint, request: ModelRequest, workarounds: Set<Workaround>): Prompt {
  return {
    endpoint,
    workarounds,
    system: request.system.toWellFormed(),
    tools: request.tools,
    effort: effortOf(request, workarounds),
    cacheKey: workarounds.has("no_cache_hints") ? undefined : request.cacheKey,
    exchanges: arrangeHistory(request.history, {
      origin: workarounds.has("no_state") ? "" : originOf(endpoint),
      seesImages: endpoint.seesImages && !workarounds.has("no_images"),
      alternates: workarounds.has("alternating_roles"),
    }),
  };
}

const NEAREST_EFFORT: Partial<Record<Effort, Effort>> = { minimal: "low", xhigh: "high" };

function effortOf({ effort }: ModelRequest, workarounds: Set<Workaround>): Effort | null {
  if (effort === null || workarounds.has("no_effort") || workarounds.has("no_thinking_now")) return null;
  return workarounds.has("nearest_effort") ? (NEAREST_EFFORT[effort] ?? effort) : effort;
}
