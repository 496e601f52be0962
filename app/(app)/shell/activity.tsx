"use client";

import { useRouter } from "next/navigation";
import { createContext, type ReactNode, use, useReducer, useRef, useState } from "react";
import { useStream } from "@/app/live/use-stream";
import { urlOf } from "@/app/ui/api";
import { useApi } from "@/app/ui/use-api";
import type { Actor } from "@/lib/protocol/common";
import type { Session } from "@/lib/protocol/sessions";
import type { WorkspaceInfo } from "@/lib/protocol/workspaces";
import { fetchSessions, mergeSessions, type SessionPage } from "./session-pages";
import { useAttention } from "./use-attention";

interface Activity {
  sessions: Session[];
  /** All that the person may use, projects included. */
  workspaces: WorkspaceInfo[];
  reloadWorkspaces(): Promise<unknown>;
  /** Rises each time the shared sessions or the workspaces may have changed. It is 0 until the stream has opened. */
  sharing: number;
  /** A new object each time the inbox may have changed, even if its count has not. */
  inbox: { count: number };
  loadMore: (() => Promise<void>) | null;
  put(session: Session): void;
  remove(id: string): void;
}

const ActivityContext = createContext<Activity | null>(null);

export function useActivity(): Activity {
  const activity = use(ActivityContext);
  if (!activity) throw new Error("useActivity needs an ActivityProvider.");
  return activity;
}

interface ActivityProviderProps {
  viewer: Actor;
  initialPage: SessionPage;
  initialInboxCount: number;
  initialWorkspaces: WorkspaceInfo[];
  children: ReactNode;
}

/** Keeps a person's session list, workspaces, role and inbox count current, on whatever page they are. */
export function ActivityProvider({
  viewer,
  initialPage,
  initialInboxCount,
  initialWorkspaces,
  children,
}: ActivityProviderProps): ReactNode {
  const router = useRouter();
  const [sessions, setSessions] = useState(initialPage.sessions);
  const [cursor, setCursor] = useState(initialPage.next_cursor);
  const [sharing, noteSharing] = useReducer((count) => count + 1, 0);
  const [inbox, setInbox] = useState({ count: initialInboxCount });
  const usable = useApi("GET /v1/workspaces", sharing > 0 ? { query: { limit: 1000 } } : null, {
    reloadOn: sharing,
    keepOnError: true,
  });
  const workspaces = usable.data?.workspaces ?? initialWorkspaces;
  const heardOf = useRef(new Set<string>());

  const put = (session: Session): void => setSessions((known) => mergeSessions(known, [session]));
  const remove = (id: string): void => setSessions((known) => known.filter((session) => session.id !== id));

  /** The stream has no replay, so each connection fetches the list again. Events that arrive meanwhile win over it. */
  async function catchUp(): Promise<void> {
    const live = new Set<string>();
    heardOf.current = live;
    noteSharing();
    const own = await fetchSessions();
    const unheard = own.sessions.filter(({ id }) => !live.has(id));
    const listedSince = (own.next_cursor && own.sessions.at(-1)?.updated_at) || "";
    const stays = ({ id, updated_at }: Session): boolean => live.has(id) || updated_at < listedSince;
    setSessions((known) => mergeSessions(known.filter(stays), unheard));
  }

  useStream({
    url: () => urlOf("GET /v1/activity"),
    pausesMs: { behind: 10_000, hidden: 10_000 },
    // If this fails, so will the stream, whose next connection tries again.
    onOpen: () => void catchUp().catch(() => {}),
    onFrame({ event, data }) {
      const payload = JSON.parse(data);
      if (event === "inbox") return setInbox(payload);
      if (event === "sharing") return noteSharing();
      if (event === "viewer") {
        if (payload.name !== viewer.name || payload.email !== viewer.email || payload.role !== viewer.role)
          router.refresh();
        return;
      }
      heardOf.current.add(payload.id);
      if (event === "session") put(payload);
      if (event === "session.deleted") remove(payload.id);
    },
  });
  useAttention(sessions, inbox.count);

  async function loadAfter(after: string): Promise<void> {
    const page = await fetchSessions({ cursor: after });
    setSessions((known) => mergeSessions(known, page.sessions));
    setCursor(page.next_cursor);
  }
  const loadMore = cursor ? () => loadAfter(cursor) : null;

  return (
    <ActivityContext
      value={{ sessions, workspaces, reloadWorkspaces: usable.reload, sharing, inbox, loadMore, put, remove }}
    >
      {children}
    </ActivityContext>
  );
}
