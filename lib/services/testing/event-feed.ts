import { eventSchemas } from "@/lib/protocol/events";

/** What `/v1/activity` sends. Its frames are not in the event log, so they have no schema there. */
const ACTIVITY_TYPES = ["inbox", "session", "session.deleted", "sharing", "viewer"];

export interface Frame {
  id: number;
  type: string;
  data: Record<string, unknown>;
}

/** Throws on a type that does not exist, or a check that there was no such event would pass for ever. */
export function eventType(type: string): string {
  if (Object.hasOwn(eventSchemas, type) || ACTIVITY_TYPES.includes(type)) return type;
  throw new Error(`There is no event of type "${type}".`);
}

export function payloadsOf(events: Frame[], type: string): Frame["data"][] {
  const wanted = eventType(type);
  // What arrived is checked too, so that ACTIVITY_TYPES cannot fall behind a renamed frame.
  return events.filter((event) => eventType(event.type) === wanted).map((event) => event.data);
}

/** Reads Server-Sent Events from a response, keeping each frame in `events` as it arrives. */
export class EventFeed {
  readonly events: Frame[] = [];
  closed = false;
  /** Settles when the server ends the stream, or the connection breaks. */
  readonly done: Promise<Frame[]>;
  readonly #reader: ReadableStreamDefaultReader<string>;
  readonly #waiting = new Set<() => void>();

  constructor(response: Response) {
    if (!response.ok || !response.body) throw new Error(`The stream answered ${response.status}.`);
    this.#reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    this.done = this.#read()
      .catch(() => {})
      .then(() => {
        this.closed = true;
        this.#wake();
        return this.events;
      });
  }

  async #read(): Promise<void> {
    let buffer = "";
    for (let chunk = await this.#reader.read(); !chunk.done; chunk = await this.#reader.read()) {
      buffer += chunk.value;
      // Searching all of a very long frame again for each chunk would be slow enough to get the stream dropped.
      if (!chunk.value.includes("\n")) continue;
      const frames = buffer.split("\n\n");
      buffer = frames.pop() ?? "";
      for (const frame of frames) {
        // Only the head is matched: once V8 stops optimising patterns, megabytes of data overflow its stack.
        const [head, id, type] = /^(?:id: (\d+)\n)?event: (.+)\ndata: /.exec(frame) ?? [];
        const data = head && frame.slice(head.length);
        if (type && data && !data.includes("\n")) this.events.push({ id: Number(id), type, data: JSON.parse(data) });
      }
      this.#wake();
    }
  }

  #wake(): void {
    for (const wake of this.#waiting) wake();
    this.#waiting.clear();
  }

  #news(): Promise<void> {
    return new Promise((resolve) => this.#waiting.add(resolve));
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Frame> {
    for (let at = 0; at < this.events.length || !this.closed; ) {
      if (at < this.events.length) yield* this.events.slice(at, ++at);
      else await this.#news();
    }
  }

  /** The payloads so far of one type. */
  all(type: string): Frame["data"][] {
    return payloadsOf(this.events, type);
  }

  /** Waits for the nth (from 0) event of a type, and gives its payload. */
  async next(type: string, nth = 0): Promise<Frame["data"]> {
    for (;;) {
      const payload = this.all(type)[nth];
      if (payload) return payload;
      if (this.closed) throw new Error(`The stream ended without ${type}: ${JSON.stringify(this.events.slice(-4))}`);
      await this.#news();
    }
  }

  async close(): Promise<void> {
    this.#reader.cancel().catch(() => {});
    await this.done;
  }
}
