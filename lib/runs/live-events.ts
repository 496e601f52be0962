import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { retryWhileDatabaseDown, streamingConnection } from "@/db/client";
import { coalesce } from "@/lib/base/coalesce";
import { log } from "@/lib/base/log";
import { encodeEventData } from "@/lib/events/append";
import { STORE_ACCEPTED_EVENTS } from "@/lib/events/numbering";
import type { EventPayload } from "@/lib/protocol/events";
import type { Lease } from "./lease";

type LiveEvent =
  | { type: "message.delta" | "reasoning.delta"; payload: EventPayload<"message.delta"> }
  | { type: "tool.progress"; payload: EventPayload<"tool.progress"> };

interface Pending {
  events: LiveEvent[];
  onWritten: (() => void)[];
}

const LOCKED_RETRY_MS = 5;
// A busy worker rests between batches, which then hold several tokens a run and leave the processor to other work.
// The rest grows faster than the batch, so that it stays short for as long as there is processor to spare.
const BUSY_RUNS = 10;
const LONGEST_REST_MS = 80;
const restMsAfter = (runs: number): number => Math.min(runs ** 1.5 / 35, LONGEST_REST_MS);

/**
 * Group commit for streamed text and output. What every run of a worker has made since the last write goes out as one
 * statement, and at once when none is in flight: a lone token is not delayed, and a flood shares its commits.
 */
export class LiveEvents {
  #pending = new Map<Lease, Pending>();
  readonly #write = coalesce(() => this.#writeBatch());

  add(lease: Lease, event: LiveEvent): void {
    const { events } = this.#pendingOf(lease);
    if (!extend(events.at(-1), event)) events.push(event);
    void this.#write();
  }

  /** Resolves when all that was added for `lease` is stored, so that what comes next is numbered after it. */
  flush(lease: Lease): Promise<void> {
    return new Promise((resolve) => {
      this.#pendingOf(lease).onWritten.push(resolve);
      void this.#write();
    });
  }

  #pendingOf(lease: Lease): Pending {
    const pending = this.#pending.get(lease) ?? { events: [], onWritten: [] };
    this.#pending.set(lease, pending);
    return pending;
  }

  async #writeBatch(): Promise<void> {
    const batch = [...this.#pending];
    this.#pending = new Map();
    const skipped = await storeWithRetry(batch.filter(([, { events }]) => events.length > 0));
    for (const [lease, pending] of batch) {
      if (skipped.has(lease.runId)) {
        const newer = this.#pendingOf(lease);
        newer.events.unshift(...pending.events);
        newer.onWritten.push(...pending.onWritten);
      } else {
        for (const resolve of pending.onWritten) resolve();
      }
    }
    if (skipped.size > 0) setTimeout(this.#write, LOCKED_RETRY_MS);
    if (batch.length > BUSY_RUNS) await sleep(restMsAfter(batch.length));
  }
}

/** Joins `next` onto `last` when it continues the same text. */
function extend(last: LiveEvent | undefined, next: LiveEvent): boolean {
  if (last?.type !== next.type) return false;
  if (last.type === "tool.progress" || next.type === "tool.progress") return false;
  if (last.payload.message_id !== next.payload.message_id) return false;
  last.payload.text += next.payload.text;
  return true;
}

async function storeWithRetry(batch: [Lease, Pending][]): Promise<Set<string>> {
  const batchId = randomUUID();
  try {
    return batch.length > 0 ? await retryWhileDatabaseDown(() => store(batch, batchId)) : new Set();
  } catch (error) {
    log().error({ error }, "live events were dropped; their whole text follows when it is complete");
    return new Set();
  }
}

const STORE_BATCH = `
  with incoming as (
    select * from json_to_recordset($1::text::json) as incoming(run_id uuid, epoch int, events json)
  ),
  -- Runs whose lease still holds, and that lack this batch: it is sent again when a connection is lost.
  -- The lateral joins make Postgres look each run up by its index instead of scanning the table.
  due as materialized (
    select incoming.*, found.session_id from incoming cross join lateral (
      select run.session_id from holdpoint.sessions session join holdpoint.runs run on run.session_id = session.id
      where run.id = run_id and lease_epoch = epoch and lease_owner is not null
        and last_batch_id is distinct from $2::uuid
      limit 1
    ) found
  ),
  -- Those that can be locked at once, so that one busy session does not hold up everyone's text.
  held as materialized (
    select due.* from due cross join lateral (
      select from holdpoint.sessions session join holdpoint.runs run on run.session_id = session.id
      where run.id = run_id and lease_epoch = epoch and lease_owner is not null
      for no key update skip locked
    ) locked
  ), accepted as (
    select session_id, run_id, event ->> 0 as type, event ->> 1 as data, place, $2::uuid as batch_id
    from held, json_array_elements(events) with ordinality as item(event, place)
  ), ${STORE_ACCEPTED_EVENTS}
  select run_id::text as skipped from due where run_id not in (select run_id from held)
  -- A clause that nothing reads is never run, so the notifications are read as rows of null.
  union all select nullif(nothing, '') from notified`;

/** Returns the runs that were passed over because another transaction holds them. A lost lease writes nothing. */
async function store(batch: [Lease, Pending][], batchId: string): Promise<Set<string>> {
  const incoming = batch.map(([{ runId, epoch }, { events }]) => ({
    run_id: runId,
    epoch,
    events: events.map(({ type, payload }) => [type, encodeEventData(runId, payload)]),
  }));
  const values = [JSON.stringify(incoming), batchId];
  const rows = await streamingConnection().unsafe<{ skipped: string | null }[]>(STORE_BATCH, values, { prepare: true });
  return new Set(rows.flatMap(({ skipped }) => skipped ?? []));
}
