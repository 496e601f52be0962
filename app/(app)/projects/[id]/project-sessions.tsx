import Link from "next/link";
import type { ReactNode } from "react";
import { useActivity } from "@/app/(app)/shell/activity";
import { titleOf } from "@/app/(app)/shell/session-pages";
import { useSessionPages } from "@/app/(app)/shell/use-session-pages";
import { Button } from "@/app/ui/button";
import { ErrorNotice } from "@/app/ui/notice";
import { Section } from "@/app/ui/sections";
import { Time } from "@/app/ui/time";

/** The person's own sessions in a project, and those that colleagues have shared. */
export function ProjectSessions({ projectId }: { projectId: string }): ReactNode {
  const { sessions, sharing } = useActivity();
  const query = { workspace_id: projectId, limit: 10 };
  const own = useSessionPages(query, sessions);
  const shared = useSessionPages({ ...query, shared: true }, sharing);
  return Object.entries({ "Your sessions": own, "Shared by colleagues": shared }).map(
    ([title, list]) =>
      Boolean(list.sessions?.length || list.error) && (
        <Section key={title} title={title}>
          <ErrorNotice error={list.error} />
          <ul
            aria-label={title}
            className="divide-y overflow-hidden rounded-xl border bg-surface shadow-card empty:hidden"
          >
            {list.sessions?.map((session) => (
              <li key={session.id}>
                <Link
                  href={`/sessions/${session.id}`}
                  prefetch={false}
                  className="flex items-baseline gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-hover"
                >
                  <span className="min-w-0 flex-1 truncate">{titleOf(session)}</span>
                  {list === shared && (
                    <span className="max-w-28 truncate text-xs text-muted">{session.owner.name}</span>
                  )}
                  <Time value={session.updated_at} className="text-xs text-muted" />
                </Link>
              </li>
            ))}
          </ul>
          {list.showMore && (
            <Button variant="ghost" size="sm" pending={list.loading} onClick={list.showMore}>
              Show older sessions
            </Button>
          )}
        </Section>
      ),
  );
}
