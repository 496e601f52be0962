import { useRouter } from "next/navigation";
import { useCallback, useRef, useState } from "react";
import { useActivity } from "@/app/(app)/shell/activity";
import { type Connection, useStream } from "@/app/live/use-stream";
import { api, urlOf } from "@/app/ui/api";
import type { SessionEvent } from "@/lib/protocol/events";
import type { Session } from "@/lib/protocol/sessions";
import { applyEvents, type Transcript } from "@/lib/transcript/transcript";

/** Twenty renders a second read as smooth, and leave the rest of the time for typing and scrolling. */
const BATCH_MS = 50;

export interface LiveSession {
  session: Session;
  transcript: Transcript;
  connection: Connection;
  /** Resolves to a function that adds the turns, so that the caller can keep its place while they appear. */
  fetchEarlier(): Promise<() => void>;
}

export function useLiveSession(initialSession: Session, initialTranscript: Transcript): LiveSession {
  const router = useRouter();
  const { id } = initialSession;
  const { sessions, sharing } = useActivity();
  const [transcript, setTranscript] = useState(initialTranscript);
  const [changes, setChanges] = useState<Partial<Session>>({});
  const received = useRef({ lastId: initialTranscript.lastEventId, batch: [] as SessionEvent[], messageId: "" });

  function flush(): void {
    const events = received.current.batch.splice(0);
    if (events.length === 0) return;
    setTranscript((known) => applyEvents(known, events));
    for (const { type, data } of events) {
      if (type !== "session.updated") continue;
      const values = Object.fromEntries(Object.entries(data.changes).map(([key, { to }]) => [key, to]));
      setChanges((known) => ({ ...known, ...values }));
      if (data.changes.reasoning) router.refresh();
    }
  }

  const connection = useStream({
    url: () => urlOf("GET /v1/sessions/:id/events", { params: { id }, query: { after: received.current.lastId } }),
    pausesMs: { behind: 4000, hidden: null },
    retryOn: sharing,
    onFrame(frame) {
      const event = { id: Number(frame.id), type: frame.event, data: JSON.parse(frame.data) } as SessionEvent;
      received.current.lastId = event.id;
      if (received.current.batch.push(event) === 1) setTimeout(flush, BATCH_MS);
      // A person is waiting for a reply's first words, so they are not held for the batch.
      if ("message_id" in event.data && event.data.message_id !== received.current.messageId) {
        received.current.messageId = event.data.message_id;
        flush();
      }
    },
  });

  // The owner's list also knows of changes that leave no event; someone reading a shared session has only the events.
  const listed = sessions.find((other) => other.id === id);
  const session = listed ?? { ...initialSession, ...changes };

  const firstEventId = transcript.items[0]?.eventId ?? transcript.lastEventId;
  const fetchEarlier = useCallback(async () => {
    const page = await api("GET /v1/sessions/:id/transcript", { params: { id }, query: { before: firstEventId } });
    return () => setTranscript((known) => ({ ...known, ...page, items: [...page.items, ...known.items] }));
  }, [id, firstEventId]);

  return { session, transcript, connection, fetchEarlier };
}
