import { useState } from "react";
import type { QueryOf } from "@/app/ui/api";
import { useLoaded } from "@/app/ui/use-api";
import type { Session } from "@/lib/protocol/sessions";
import { fetchSessions, type SessionPage } from "./session-pages";

type Query = QueryOf<"GET /v1/sessions">;

export interface SessionPages {
  sessions: Session[] | undefined;
  error: string | undefined;
  loading: boolean;
  /** Null at the end of the list. */
  showMore: (() => void) | null;
}

async function fetchPages(query: Query, count: number): Promise<SessionPage> {
  const page = await fetchSessions(query);
  if (count === 1 || !page.next_cursor) return page;
  const rest = await fetchPages({ ...query, cursor: page.next_cursor }, count - 1);
  return { ...rest, sessions: [...page.sessions, ...rest.sessions] };
}

/** A list that grows by pages. Each reload reads all that are shown, since a line may have left any of them. */
export function useSessionPages(query: Query | null, reloadOn: unknown): SessionPages {
  const name = JSON.stringify(query);
  const [wanted, setWanted] = useState({ name, count: 1 });
  const count = wanted.name === name ? wanted.count : 1;
  const { data, error, loading } = useLoaded(`${count} ${name}`, query && (() => fetchPages(query, count)), {
    reloadOn,
    keepPrevious: true,
    keepOnError: true,
  });
  const showMore = data?.next_cursor ? () => setWanted({ name, count: count + 1 }) : null;
  return { sessions: data?.sessions, error, loading, showMore };
}
