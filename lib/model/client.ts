import OpenAI, { type APIError, type ClientOptions } from "openai";
import { isObject } from "./json";
import { tourFetch } from "./tour/fetch";
import type { ModelServer } from "./types";

const KEPT_CLIENTS = 50;

class Client extends OpenAI {
  constructor({ baseUrl, apiKey }: ModelServer, fetch: ClientOptions["fetch"]) {
    // Every option that the package would read from the environment is given, so no provider gets another's secrets.
    super({
      baseURL: baseUrl,
      apiKey: apiKey ?? "none",
      adminAPIKey: null,
      organization: null,
      project: null,
      logLevel: "off",
      maxRetries: 0,
      fetch,
    });
    this._options.defaultHeaders = apiKey ? {} : { Authorization: null };
  }

  /** The package reads only `{ error }`. Gemini wraps that in a list, and vLLM and FastAPI leave it out. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const first: unknown = Array.isArray(body) ? body[0] : body;
    const error = isObject(first) ? (first.error ?? first) : text;
    return super.makeStatusError(status, { error }, text, headers);
  }
}

const clients = new Map<string, OpenAI>();

export function clientFor(server: ModelServer & { scripted?: boolean }): OpenAI {
  const key = JSON.stringify([server.baseUrl, server.apiKey, server.scripted]);
  const client = clients.get(key) ?? new Client(server, server.scripted ? tourFetch : undefined);
  if (clients.size >= KEPT_CLIENTS) clients.clear();
  clients.set(key, client);
  return client;
}
