import { db } from "@/db/client";
import { listen } from "@/db/notifications";
import { coalesce } from "@/lib/base/coalesce";
import type { StoredEvent } from "@/lib/events/read";
import { frame, openStream, type Sink } from "@/lib/events/streams";
import { subscribe } from "@/lib/events/subscribe";
import type { Actor } from "@/lib/protocol/common";
import { isAppError } from "@/lib/protocol/errors";
import { endsRun } from "@/lib/protocol/events";
import { isLive } from "@/lib/runs/runs";
import { visibleRun, visibleSession } from "./access";
import { countInbox } from "./inbox";
import { getSession, listSessions } from "./sessions";

/** A stream outlives the check made when it opened, so it can ask again who is calling. */
export interface Watcher {
  actor: Actor;
  reauthenticate(): Promise<Actor>;
}

const RESENT_SESSIONS = 30;

type Stream = ReadableStream<Uint8Array>;

function sendEvents(sink: Sink, events: StoredEvent[]): void {
  const frames = events.map(({ type, data, id }) => (data === null ? "" : frame(type, data, id))).join("");
  if (frames) sink.send(frames);
}

export async function streamSession(
  { actor, reauthenticate }: Watcher,
  sessionId: string,
  from: number,
): Promise<Stream> {
  const session = await visibleSession(db(), actor, sessionId);
  const after = Math.min(from, session.lastEventId);
  return openStream(
    async () => visibleSession(db(), await reauthenticate(), sessionId),
    (sink) => subscribe({ sessionId, after, hasRoom: sink.hasRoom, deliver: (events) => sendEvents(sink, events) }),
  );
}

export async function streamRun({ actor, reauthenticate }: Watcher, runId: string, from: number): Promise<Stream> {
  const { run, session } = await visibleRun(db(), actor, runId);
  const after = Math.max(Math.min(from, session.lastEventId), run.firstEventId - 1);
  return openStream(
    async () => visibleSession(db(), await reauthenticate(), session.id),
    (sink) =>
      subscribe({
        sessionId: session.id,
        after,
        hasRoom: sink.hasRoom,
        deliver(events, caughtUp) {
          const own = events.filter((event) => event.runId === runId);
          const end = own.findIndex(({ type }) => endsRun(type));
          sendEvents(sink, end < 0 ? own : own.slice(0, end + 1));
          // A client that resumes past the end of a finished run will never meet its last event.
          if (end >= 0 || (caughtUp && !isLive(run))) sink.close();
        },
      }),
  );
}

/** Keeps a person's session lists, account and inbox count current. It has no ids: a client that reconnects lists afresh. */
export function streamActivity({ actor, reauthenticate }: Watcher): Stream {
  return openStream(reauthenticate, (sink) => {
    const changed = new Set<string>();
    let inboxChanged = true;
    let sharingChanged = false;
    let mayHaveMissed = false;
    let viewerSent = "";
    const sendChanges = coalesce(async () => {
      try {
        if (inboxChanged) {
          inboxChanged = false;
          const current = await reauthenticate();
          const viewer = JSON.stringify({ name: current.name, email: current.email, role: current.role });
          if (viewer !== viewerSent) sink.send(frame("viewer", viewer));
          viewerSent = viewer;
          sink.send(frame("inbox", JSON.stringify({ count: await countInbox(current) })));
        }
        if (sharingChanged) {
          sharingChanged = false;
          sink.send(frame("sharing", "{}"));
        }
        if (mayHaveMissed) {
          mayHaveMissed = false;
          const { sessions } = await listSessions(actor, { order: "activity", shared: false, limit: RESENT_SESSIONS });
          for (const session of sessions) sink.send(frame("session", JSON.stringify(session)));
        }
        for (const id of changed) {
          changed.delete(id);
          sink.send(await sessionFrame(actor, id));
        }
      } catch {
        sink.close();
      }
    });
    const recount = (): void => {
      inboxChanged = true;
      void sendChanges();
    };
    const stops = [
      listen("activity", (payload) => {
        const [userId, sessionId] = payload?.split(" ") ?? [];
        if (!sessionId) mayHaveMissed = true;
        else if (userId === actor.id) changed.add(sessionId);
        else return;
        void sendChanges();
      }),
      listen("inbox", recount),
      listen("account", (userId) => (userId ?? actor.id) === actor.id && recount()),
      listen("sharing", () => {
        sharingChanged = true;
        void sendChanges();
      }),
    ];
    void sendChanges();
    return {
      cancel() {
        for (const stop of stops) stop();
      },
    };
  });
}

async function sessionFrame(actor: Actor, id: string): Promise<string> {
  try {
    return frame("session", JSON.stringify(await getSession(actor, id)));
  } catch (error) {
    if (isAppError(error)) return frame("session.deleted", JSON.stringify({ id }));
    throw error;
  }
}
