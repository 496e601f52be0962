import { sql } from "drizzle-orm";
import { log } from "@/lib/base/log";
import { singleton } from "@/lib/base/singleton";
import { pool } from "./client";
import { batchedAtCommit, type Tx } from "./transaction";

/** Each channel with what its payload is. A notification is only a hint to look at the tables. */
export const CHANNELS = {
  /** Session ids, comma-separated, that have new events. */
  events: "holdpoint_events",
  /** Empty: a run can be claimed. */
  work: "holdpoint_work",
  /** The id of a run that was told to stop. */
  stop: "holdpoint_stop",
  /** The id of a session whose background commands should be checked for a kill request. */
  background: "holdpoint_background",
  /** `USER_ID SESSION_ID`: the session's line in that person's list changed. */
  activity: "holdpoint_activity",
  /** Empty: the list of shared sessions changed. */
  sharing: "holdpoint_sharing",
  /** Empty: an approval that needs reviewers opened, gained a vote or closed. */
  inbox: "holdpoint_inbox",
  /** The id of a person whose name, email or role changed. */
  account: "holdpoint_account",
  /** Empty: someone lost a login, token, role or share, so open streams check theirs. */
  access: "holdpoint_access",
  /** The id of a call whose approval closed, or which has its result. The command that sent it may be waiting. */
  outgoing: "holdpoint_outgoing",
  /** Empty: a webhook delivery is due. */
  deliveries: "holdpoint_deliveries",
} as const;
export type Channel = keyof typeof CHANNELS;

const collect = batchedAtCommit<{ channel: string; payload: string }>("notifications", async (tx, items) => {
  await tx.execute(
    sql`select pg_notify(channel, payload) from json_to_recordset(${JSON.stringify(items)}::json) as n(channel text, payload text)`,
  );
});

export function notify(tx: Tx, channel: Channel, payload = ""): void {
  collect(tx, { channel: CHANNELS[channel], payload });
}

/** Gets `null` whenever listening begins or resumes, because notifications may have been missed. */
export type Listener = (payload: string | null) => void;

const RETRY_MS = 500;
const listeners = singleton("listeners", () => new Map<Channel, Set<Listener>>());

/** All channels of a process share one connection. Returns the function that stops listening. */
export function listen(channel: Channel, listener: Listener): () => void {
  const group = listeners().get(channel) ?? openChannel(channel);
  group.add(listener);
  return () => group.delete(listener);
}

function openChannel(channel: Channel): Set<Listener> {
  const group = new Set<Listener>();
  listeners().set(channel, group);
  const deliver: Listener = (payload) => {
    for (const listener of group) listener(payload);
  };
  const connect = (): void => {
    pool()
      .listen(CHANNELS[channel], deliver, () => deliver(null))
      .catch((error: unknown) => {
        log().debug({ error, channel }, "cannot listen yet");
        setTimeout(connect, RETRY_MS).unref();
      });
  };
  connect();
  return group;
}
