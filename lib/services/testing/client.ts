/** Reads Server-Sent Events from a response, keeping each frame in `events` as it arrives. */
export class EventFeed {
  events = [];
  closed = false;
  /** Settles when the server ends the stream, or the connection breaks. */
  done;
  #reader;
  #waiting = new Set();

  constructor(response) {
    if (!response.ok) throw new Error(`The stream answered ${response.status}.`);
    this.#reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    this.done = this.#read()
      .catch(() => {})
      .then(() => {
        this.closed = true;
        this.#wake();
        return this.events;
      });
  }

  async #read() {
    let buffer = "";
    for (let chunk = await this.#reader.read(); !chunk.done; chunk = await this.#reader.read()) {
      const frames = (buffer + chunk.value).split("\n\n");
      buffer = frames.pop();
      for (const frame of frames) {
        const [, id, type, data] = /^(?:id: (\d+)\n)?event: (.+)\ndata: ([^\n]+)$/.exec(frame) ?? [];
        if (type) this.events.push({ id: Number(id), type, data: JSON.parse(data) });
      }
      this.#wake();
    }
  }

  #wake() {
    for (const wake of this.#waiting) wake();
    this.#waiting.clear();
  }

  #news() {
    return new Promise((resolve) => this.#waiting.add(resolve));
  }

  async *[Symbol.asyncIterator]() {
    for (let at = 0; at < this.events.length || !this.closed; ) {
      if (at < this.events.length) yield this.events[at++];
      else await this.#news();
    }
  }

  /** The payloads so far of one type. */
  all(type) {
    return this.events.filter((event) => event.type === type).map((event) => event.data);
  }

  /** Waits for the nth (from 0) event of a type, and gives its payload. */
  async next(type, nth = 0) {
    while (this.all(type).length <= nth) {
      if (this.closed) throw new Error(`The stream ended without ${type}: ${JSON.stringify(this.events.slice(-4))}`);
      await this.#news();
    }
    return this.all(type)[nth];
  }

  close() {
    return this.#reader.cancel().catch(() => {});
  }
}

/** The API as one person uses it. `send` is `fetch`, or anything else that answers a Request. */
export function apiClient(origin, token, send = fetch) {
  const raw = (method, path, body?, headers = {}) => {
    const isJson = body !== undefined && typeof body !== "string" && !(body instanceof FormData);
    return send(
      new Request(origin + path, {
        method,
        headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
        body: isJson ? JSON.stringify(body) : body,
      }),
    );
  };
  /** Gives `{status, body}` whatever the status. */
  const call = async (method, path, body?, headers?) => {
    const response = await raw(method, path, body, headers);
    const text = await response.text();
    const isJson = text && response.headers.get("content-type")?.startsWith("application/json");
    return { status: response.status, body: isJson ? JSON.parse(text) : text };
  };
  /** Gives the body, and throws on a refusal. */
  const expectOk = (method) => async (path, body?) => {
    const answer = await call(method, path, body);
    if (answer.status >= 400) throw new Error(`${method} ${path}: ${answer.status} ${JSON.stringify(answer.body)}`);
    return answer.body;
  };
  const client = {
    raw,
    call,
    get: expectOk("GET"),
    post: expectOk("POST"),
    patch: expectOk("PATCH"),
    delete: expectOk("DELETE"),
    watch: async (path, headers?) => new EventFeed(await raw("GET", path, undefined, headers)),

    /** Starts a run, in a new session unless `session` is an id, and follows it. */
    async ask(input, { session = {}, ...options } = {}) {
      const sessionId =
        typeof session === "string" ? session : (await client.post("/v1/sessions", { title: "Test", ...session })).id;
      const { id } = await client.post(`/v1/sessions/${sessionId}/runs`, { input, ...options });
      return client.follow(id, sessionId);
    },

    async follow(id, sessionId) {
      const feed = await client.watch(`/v1/runs/${id}/events`);
      const approvalPath = async (nth = 0) =>
        `/v1/runs/${id}/approvals/${(await feed.next("approval.required", nth)).approval_id}`;
      return Object.assign(feed, {
        id,
        sessionId,
        approvalPath,
        decide: async (decision, extra = {}, nth = 0) => client.post(await approvalPath(nth), { decision, ...extra }),
        stop: () => client.post(`/v1/runs/${id}/stop`),
        /** Waits for the run's last event, and gives it. */
        end: async () => (await feed.done).at(-1),
      });
    },
  };
  return client;
}
