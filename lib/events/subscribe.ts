import { streamingConnection } from "@/db/client";
import { listen } from "@/db/notifications";
import { coalesce } from "@/lib/base/coalesce";
import { log } from "@/lib/base/log";
import { singleton } from "@/lib/base/singleton";
import { type Cursor, readEvents, type StoredEvent } from "./read";

const PAGE_SIZE = 200;
const POLL_MS = 2000;

export interface Subscriber extends Cursor {
  /** While false nothing is read for it, so a slow client costs no more than its own buffer. */
  hasRoom(): boolean;
  deliver(events: StoredEvent[], caughtUp: boolean): void;
}

export interface Subscription {
  /** Looks for events again, once the subscriber has room. */
  resume(): void;
  cancel(): void;
}

/** Replay and live delivery are one path: a notification only says whose cursor is worth reading from. */
class Hub {
  readonly #bySession = new Map<string, Set<Subscriber>>();
  readonly #behind = new Set<Subscriber>();
  readonly #read = coalesce(() => this.#readOnce());

  constructor() {
    listen("events", (payload) => this.#wakeSessions(payload?.split(",") ?? this.#bySession.keys()));
    setInterval(() => this.#wakeSessions(this.#bySession.keys()), POLL_MS).unref();
  }

  subscribe(subscriber: Subscriber): Subscription {
    const group = this.#bySession.get(subscriber.sessionId) ?? new Set();
    this.#bySession.set(subscriber.sessionId, group.add(subscriber));
    this.#wake(subscriber);
    return {
      resume: () => group.has(subscriber) && this.#wake(subscriber),
      cancel: () => {
        this.#behind.delete(subscriber);
        if (group.delete(subscriber) && group.size === 0) this.#bySession.delete(subscriber.sessionId);
      },
    };
  }

  #wakeSessions(ids: Iterable<string>): void {
    for (const id of ids) {
      for (const subscriber of this.#bySession.get(id) ?? []) this.#wake(subscriber);
    }
  }

  #wake(subscriber: Subscriber): void {
    this.#behind.add(subscriber);
    void this.#read();
  }

  async #readOnce(): Promise<void> {
    const groups = this.#takeGroups();
    if (groups.length === 0) return;
    try {
      const pages = await readEvents(streamingConnection(), groups, PAGE_SIZE);
      groups.forEach((group, place) => {
        for (const subscriber of group.subscribers) this.#deliver(subscriber, pages[place] ?? []);
      });
    } catch (error) {
      log().warn({ error }, "streams will catch up at the next poll");
    }
  }

  /** Subscribers at the same place in the same session share one read. */
  #takeGroups(): (Cursor & { subscribers: Subscriber[] })[] {
    const groups = new Map<string, Cursor & { subscribers: Subscriber[] }>();
    for (const subscriber of this.#behind) {
      if (!subscriber.hasRoom()) continue;
      const { sessionId, after } = subscriber;
      const group = groups.get(`${sessionId} ${after}`) ?? { sessionId, after, subscribers: [] };
      group.subscribers.push(subscriber);
      groups.set(`${sessionId} ${after}`, group);
    }
    this.#behind.clear();
    return [...groups.values()];
  }

  #deliver(subscriber: Subscriber, page: StoredEvent[]): void {
    if (!this.#bySession.get(subscriber.sessionId)?.has(subscriber)) return;
    subscriber.after = page.at(-1)?.id ?? subscriber.after;
    if (page.length === PAGE_SIZE) this.#wake(subscriber);
    subscriber.deliver(page, page.length < PAGE_SIZE);
  }
}

const hub = singleton("event hub", () => new Hub());

export function subscribe(subscriber: Subscriber): Subscription {
  return hub().subscribe(subscriber);
}
