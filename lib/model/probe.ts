import * as z from "zod";
import { outgoingFetch } from "@/lib/base/outgoing-fetch";
import { usualApi } from "@/lib/protocol/models";
import { ModelError } from "./errors";
import { explainFailure, hostOf } from "./failures";
import { parseJson } from "./json";
import { PROTOCOLS } from "./protocols";
import { isLocal } from "./stall";
import { rootOf } from "./transport";
import type { ModelServer } from "./types";

const TIMEOUT_SECONDS = 10;

const size = z.number().int().min(1000).max(100_000_000).optional().catch(undefined);
const entries = z.array(
  z.object({
    id: z.string(),
    // OpenRouter, Groq, vLLM and Anthropic each have a name of their own for the window.
    context_length: size,
    context_window: size,
    max_model_len: size,
    max_input_tokens: size,
    // llama.cpp.
    meta: z.object({ n_ctx: size }).optional().catch(undefined),
    owned_by: z.string().optional().catch(undefined),
  }),
);
// Ollama sends null before its first model is pulled, and Together a bare list.
const listing = z.union([z.object({ data: entries.nullable() }).transform(({ data }) => data ?? []), entries]);

const loadedModels = z.object({ models: z.array(z.object({ name: z.string(), context_length: size })) });

export interface ServedModel {
  name: string;
  contextWindow: number | null;
  /** llama.cpp with one model answers to any name. */
  takesAnyName: boolean;
}

/** Asks a server which models it has, which costs no tokens. */
export async function listServedModels(server: ModelServer, cancel?: AbortSignal): Promise<ServedModel[]> {
  cancel?.throwIfAborted();
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, TIMEOUT_SECONDS * 1000);
  cancel?.addEventListener("abort", abort);
  try {
    return await askForModels(server, stop.signal);
  } finally {
    clearTimeout(timer);
    cancel?.removeEventListener("abort", abort);
  }
}

async function askForModels(server: ModelServer, signal: AbortSignal): Promise<ServedModel[]> {
  const listed = listing.safeParse(parseJson(await fetchListing(server, signal)));
  if (!listed.success) {
    const advice = "Check the base URL, which usually ends in /v1.";
    throw new ModelError("not_found", `${hostOf(server)} answered, but not with a list of models. ${advice}`);
  }
  const mayBeOllama = isLocal(server) || listed.data.some(({ owned_by }) => owned_by === "library");
  const loaded = mayBeOllama ? await loadedByOllama(server, signal) : [];
  const models = listed.data.map((entry) => ({
    // Gemini lists a model as "models/NAME", and documents it as NAME.
    name: entry.id.replace(/^models\/(?=gemini|gemma)/, ""),
    contextWindow:
      entry.context_length ??
      entry.context_window ??
      entry.max_model_len ??
      entry.max_input_tokens ??
      entry.meta?.n_ctx ??
      loaded.find(({ name }) => isSameModel(name, entry.id))?.context_length ??
      null,
    takesAnyName: entry.owned_by === "llamacpp" && listed.data.length === 1,
  }));
  const unique = new Map(models.map((model) => [model.name, model]));
  return [...unique.values()].sort((a, b) => a.name.localeCompare(b.name));
}

export function findServed(served: ServedModel[], name: string): ServedModel | undefined {
  return served.find((model) => model.takesAnyName || isSameModel(model.name, name));
}

/** To Ollama, a name with no tag means `:latest`. */
function isSameModel(one: string, other: string): boolean {
  return one.replace(/:latest$/, "") === other.replace(/:latest$/, "");
}

/** Ollama tells a model's window only through its own API, and only while the model is loaded. Others have no such route. */
async function loadedByOllama(
  server: ModelServer,
  signal: AbortSignal,
): Promise<z.infer<typeof loadedModels>["models"]> {
  const headers = server.apiKey ? { authorization: `Bearer ${server.apiKey}` } : undefined;
  try {
    const response = await outgoingFetch(`${rootOf(server)}/api/ps`, { headers, signal });
    return loadedModels.parse(await response.json()).models;
  } catch {
    return [];
  }
}

async function fetchListing(server: ModelServer, signal: AbortSignal): Promise<string> {
  // Anthropic's list of models belongs to its own API, also for a provider on the compatible one.
  const api = usualApi(server.baseUrl) === "anthropic" ? "anthropic" : server.api;
  try {
    const response = await PROTOCOLS[api].list(server, signal);
    return await response.text();
  } catch (error) {
    if (!signal.aborted) throw explainFailure(error, server);
    throw new ModelError("unavailable", `${hostOf(server)} did not answer in ${TIMEOUT_SECONDS} seconds.`);
  }
}
