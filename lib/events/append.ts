import { sql } from "drizzle-orm";
import { CHANNELS } from "@/db/notifications";
import { batchedAtCommit, type Tx } from "@/db/transaction";
import type { EventPayload, EventType } from "@/lib/protocol/events";

export interface EventScope {
  sessionId: string;
  runId: string | null;
}

/** An event's stored form, which streams send without parsing it. */
export function encodeEventData(runId: string | null, payload: object): string {
  return JSON.stringify({ ...payload, at: new Date().toISOString(), run_id: runId });
}

interface Appended {
  session_id: string;
  run_id: string | null;
  type: EventType;
  data: string;
}

// Ids come from the session's row, whose lock makes them commit in order: a reader never skips one still in flight.
const collect = batchedAtCommit<Appended>("events", async (tx, appended) => {
  const numbered = appended.map((event, place) => ({ ...event, place }));
  await tx.execute(sql`
    with incoming as (
      select * from json_to_recordset(${JSON.stringify(numbered)}::json)
        as event(session_id uuid, run_id uuid, type text, data text, place int)
    ), counted as (
      update holdpoint.sessions s set last_event_id = s.last_event_id + added.count
      from (select session_id, count(*)::int from incoming group by session_id) added
      where s.id = added.session_id
      returning s.id, s.last_event_id - added.count as base
    ), written as (
      insert into holdpoint.events (session_id, id, run_id, type, data)
      select session_id, base + row_number() over (partition by session_id order by place), run_id, type, data::json
      from incoming join counted on counted.id = session_id
    )
    select pg_notify(${CHANNELS.events}, id::text) from counted`);
});

/** The event commits with `tx`, so it is never seen before the change that it tells of. */
export function appendEvent<T extends EventType>(tx: Tx, scope: EventScope, type: T, payload: EventPayload<T>): void {
  collect(tx, { session_id: scope.sessionId, run_id: scope.runId, type, data: encodeEventData(scope.runId, payload) });
}
