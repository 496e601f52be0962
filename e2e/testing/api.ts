/** Calls /v1 with one token. The JSON methods throw unless the answer is a success. */
export class Api {
  constructor(
    readonly url: string,
    readonly token: string,
  ) {}

  /** The answer as it came. A FormData body is sent as it is, any other as JSON. */
  fetch(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<Response> {
    const isJson = body !== undefined && !(body instanceof FormData);
    return fetch(this.url + path, {
      method,
      headers: {
        authorization: `Bearer ${this.token}`,
        ...(isJson && { "content-type": "application/json" }),
        ...headers,
      },
      body: isJson ? JSON.stringify(body) : body,
    });
  }

  get<T>(path: string): Promise<T> {
    return this.#json("GET", path);
  }

  post<T = { id: string }>(path: string, body: unknown = {}): Promise<T> {
    return this.#json("POST", path, body);
  }

  patch<T>(path: string, body: unknown): Promise<T> {
    return this.#json("PATCH", path, body);
  }

  async delete(path: string): Promise<void> {
    await this.#json("DELETE", path);
  }

  /** Starts a run in a new session, made with the fields of `session`. */
  async startRun(input: string, session: object = {}): Promise<{ sessionId: string; runId: string }> {
    const { id: sessionId } = await this.post("/v1/sessions", session);
    const { id: runId } = await this.post(`/v1/sessions/${sessionId}/runs`, { input });
    return { sessionId, runId };
  }

  /** The payload of the run's first event of that type, once there is one. */
  async event<T = Record<string, string>>(runId: string, type: string): Promise<T> {
    const { body, status } = await this.fetch("GET", `/v1/runs/${runId}/events`);
    const wanted = new RegExp(`^event: ${type}\\ndata: (.*)\\n`, "m");
    let frames = "";
    for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
      frames += text;
      const payload = wanted.exec(frames)?.[1];
      if (payload) return JSON.parse(payload);
    }
    throw new Error(`The stream (${status}) ended without ${type}:\n${frames}`);
  }

  async #json<T>(method: string, path: string, body?: unknown): Promise<T> {
    const response = await this.fetch(method, path, body);
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return JSON.parse(text || "null");
  }
}
