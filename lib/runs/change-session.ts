import { notify } from "@/db/notifications";
import type { Tx } from "@/db/transaction";
import { appendEvent } from "@/lib/events/append";
import { liveRunOf } from "./runs";
import { notifySessionList, type SessionRow, updateSession } from "./sessions";

const PUBLISHED = ["title", "mode", "model", "reasoning", "effort", "shared"] as const;

/** Updates a session and tells those who watch it what changed. */
export async function changeSession(tx: Tx, session: SessionRow, wanted: Partial<SessionRow>): Promise<void> {
  const changed = PUBLISHED.filter((key) => wanted[key] !== undefined && wanted[key] !== session[key]);
  const changes = Object.fromEntries(changed.map((key) => [key, { from: session[key], to: wanted[key] }]));
  await updateSession(tx, session, wanted);
  if (changes.shared || (session.shared && (changes.title || wanted.updatedAt))) notify(tx, "sharing");
  // Too long for the event log, so only the owner's pages hear of it.
  if (wanted.instructions !== undefined) notifySessionList(tx, session);
  if (changed.length === 0) return;
  appendEvent(tx, { sessionId: session.id, runId: (await liveRunOf(tx, session.id))?.id ?? null }, "session.updated", {
    changes,
  });
  notifySessionList(tx, session);
}
