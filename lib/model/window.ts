import { singleton } from "@/lib/base/singleton";
import { findServed, listServedModels } from "./probe";
import { isLocal, OLLAMA_PORT } from "./stall";
import type { ModelEndpoint, ModelServer } from "./types";

/** Ollama and llama.cpp have the window that they were started with, whatever the model could take, and will say it. */
const revealing = singleton("servers that reveal their window", () => new Set<string>());
const asked = singleton("servers asked for their window", () => new Set<string>());

export function markRevealing({ baseUrl }: ModelServer): void {
  revealing().add(baseUrl);
}

export function isRevealing({ baseUrl }: ModelServer): boolean {
  return revealing().has(baseUrl) || new URL(baseUrl).port === OLLAMA_PORT;
}

/** Only on Chat Completions does Ollama mark its replies, so a local server on another protocol is asked once. */
export function mayBeUnmarked(server: ModelServer): boolean {
  return server.api !== "chat" && isLocal(server) && !asked().has(server.baseUrl);
}

/** Null where the server does not say, as Ollama does not until it has loaded the model. */
export async function servedWindow(endpoint: ModelEndpoint, signal: AbortSignal): Promise<number | null> {
  asked().add(endpoint.baseUrl);
  // The request for a reply reports a server that is down.
  const served = await listServedModels(endpoint, signal).catch(() => []);
  const window = findServed(served, endpoint.name)?.contextWindow ?? null;
  if (window !== null) markRevealing(endpoint);
  return window;
}

export function howToWiden(window: number): string {
  const wider = Math.max(32_768, 2 * window);
  return `Start the model server with a larger window: OLLAMA_CONTEXT_LENGTH=${wider} for Ollama, or --ctx-size ${wider} for llama.cpp.`;
}
