import { api } from "@/app/ui/api";
import type { Session } from "@/lib/protocol/sessions";

export const SESSIONS_PER_PAGE = 50;

export interface SessionPage {
  sessions: Session[];
  next_cursor: string | null;
}

export function fetchSessions(query: { q?: string; cursor?: string; shared?: "true" } = {}): Promise<SessionPage> {
  const search = new URLSearchParams({ order: "activity", limit: String(SESSIONS_PER_PAGE), ...query });
  return api("GET", `/v1/sessions?${search}`);
}

export function titleOf(session: Session): string {
  return session.title ?? "New session";
}

/** Most recently active first. A list that was fetched just before a live update cannot undo that update. */
export function mergeSessions(known: Session[], arrived: Session[]): Session[] {
  const byId = new Map(known.map((session) => [session.id, session]));
  for (const session of arrived) {
    if (session.updated_at >= (byId.get(session.id)?.updated_at ?? "")) byId.set(session.id, session);
  }
  return [...byId.values()].sort((a, b) => b.updated_at.localeCompare(a.updated_at));
}
