import { FolderClosed, Search } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { type ReactNode, useMemo, useState } from "react";
import { Button } from "@/app/ui/button";
import { useAction } from "@/app/ui/use-action";
import { useDebounced } from "@/app/ui/use-debounced";
import { useHydrated } from "@/app/ui/use-hydrated";
import type { Session } from "@/lib/protocol/sessions";
import type { WorkspaceInfo } from "@/lib/protocol/workspaces";
import { useActivity } from "./activity";
import { SessionLink } from "./session-link";
import { type SessionPages, useSessionPages } from "./use-session-pages";

const FIRST_SHARED = 3;
const FIRST_OF_PROJECT = 5;

const PERIODS = [
  { label: "Today", daysAgo: 0 },
  { label: "Yesterday", daysAgo: 1 },
  { label: "Past week", daysAgo: 7 },
  { label: "Past month", daysAgo: 30 },
];

function periodOf(session: Session): string {
  const midnight = (daysAgo: number): number => new Date(new Date().setHours(-24 * daysAgo, 0, 0, 0)).getTime();
  return PERIODS.find(({ daysAgo }) => Date.parse(session.updated_at) >= midnight(daysAgo))?.label ?? "Older";
}

interface GroupProps {
  label: string;
  /** Shown in place of the label. */
  heading?: ReactNode;
  sessions: Session[];
  own?: boolean;
}

function Group({ label, heading = label, sessions, own = true }: GroupProps): ReactNode {
  if (sessions.length === 0) return null;
  return (
    <div>
      <p className="px-2.5 pt-4 pb-1 text-xs font-medium text-muted">{heading}</p>
      <ul aria-label={label} className="flex flex-col gap-px">
        {sessions.map((session) => (
          <SessionLink key={session.id} session={session} own={own} />
        ))}
      </ul>
    </div>
  );
}

/** Short, so that a busy project does not push the rest out of view. What is open or at work always shows. */
function ProjectGroup({ project, sessions }: { project: WorkspaceInfo; sessions: Session[] }): ReactNode {
  const pathname = usePathname();
  const [all, setAll] = useState(false);
  const first = sessions.filter(
    ({ id, status }, place) => place < FIRST_OF_PROJECT || status !== "idle" || pathname === `/sessions/${id}`,
  );
  const heading = (
    <Link href={`/projects/${project.id}`} prefetch={false} className="flex items-center gap-1.5 hover:text-ink">
      <FolderClosed aria-hidden className="size-3.5 shrink-0" />
      <span className="truncate">{project.name}</span>
    </Link>
  );
  return (
    <>
      <Group label={project.name} heading={heading} sessions={all ? sessions : first} />
      {sessions.length > first.length && (
        <Button variant="ghost" size="sm" onClick={() => setAll(!all)} className="w-full">
          {all ? "Show fewer" : `Show ${sessions.length - first.length} more`}
        </Button>
      )}
    </>
  );
}

function Remark({ children }: { children: ReactNode }): ReactNode {
  return (
    <p role="status" className="px-2.5 pt-4 text-[0.8125rem] text-muted">
      {children}
    </p>
  );
}

function More({ list, children }: { list: SessionPages; children: string }): ReactNode {
  if (!list.showMore) return null;
  return (
    <Button variant="ghost" size="sm" pending={list.loading} onClick={list.showMore} className="mt-1 w-full">
      {children}
    </Button>
  );
}

function SearchResults({ query }: { query: string }): ReactNode {
  const { sessions, sharing } = useActivity();
  // Depends on `sessions` because a rename or a deletion changes the results too.
  const search = useMemo(() => ({ q: query, sessions }), [query, sessions]);
  const asked = useDebounced(search);
  const own = useSessionPages(asked && { q: asked.q }, asked);
  const shared = useSessionPages(asked && { q: asked.q, shared: true }, sharing);

  const error = own.error ?? shared.error;
  if (error) return <Remark>{error}</Remark>;
  if (!own.sessions || !shared.sessions) return <Remark>Searching…</Remark>;
  if (own.sessions.length + shared.sessions.length === 0) return <Remark>No title or message matches.</Remark>;
  return (
    <>
      <Group label="Results" sessions={own.sessions} />
      <More list={own}>Show more results</More>
      <Group label="In shared sessions" sessions={shared.sessions} own={false} />
      <More list={shared}>Show more shared results</More>
    </>
  );
}

/** By project, and otherwise by date. The group with the latest activity comes first. */
function Own(): ReactNode {
  const { sessions, workspaces, loadMore } = useActivity();
  const { run, pending, error } = useAction({ refresh: false });
  // Only the browser knows when the reader's day began.
  const labelOf = useHydrated() ? periodOf : () => "Recent";
  const groups = sessions.map(
    (session) => workspaces.find(({ id, project }) => project && id === session.workspace_id) ?? labelOf(session),
  );
  return (
    <>
      {sessions.length === 0 && <Remark>Your sessions will be listed here.</Remark>}
      {[...new Set(groups)].map((group) => {
        const listed = sessions.filter((_, index) => groups[index] === group);
        return typeof group === "string" ? (
          <Group key={group} label={group} sessions={listed} />
        ) : (
          <ProjectGroup key={group.id} project={group} sessions={listed} />
        );
      })}
      {loadMore && (
        <Button variant="ghost" size="sm" pending={pending} onClick={() => run(loadMore)} className="mt-1 w-full">
          Show older sessions
        </Button>
      )}
      {error && <Remark>{error}</Remark>}
    </>
  );
}

/** Below a person's own sessions, and short, so that it stays in view however many of those there are. */
function Shared(): ReactNode {
  const { sharing } = useActivity();
  const list = useSessionPages(sharing > 0 ? { shared: true } : null, sharing);
  const sharedSessions = list.sessions ?? [];
  const [all, setAll] = useState(false);
  if (sharedSessions.length === 0) return null;
  return (
    <div className="relative max-h-[40%] shrink-0 overflow-y-auto border-t px-2 pb-2">
      <Group
        label="Shared with the team"
        sessions={all ? sharedSessions : sharedSessions.slice(0, FIRST_SHARED)}
        own={false}
      />
      {all && <More list={list}>Show older shared sessions</More>}
      {sharedSessions.length > FIRST_SHARED && (
        <Button variant="ghost" size="sm" onClick={() => setAll(!all)} className="w-full">
          {all ? "Show fewer" : list.showMore ? "Show more" : `Show ${sharedSessions.length - FIRST_SHARED} more`}
        </Button>
      )}
    </div>
  );
}

export function SessionList(): ReactNode {
  const [query, setQuery] = useState("");
  return (
    <>
      <div className="relative mx-2 mt-3">
        <Search aria-hidden className="pointer-events-none absolute inset-y-0 left-2.5 my-auto size-4 text-muted" />
        <input
          type="search"
          aria-label="Search sessions"
          placeholder="Search sessions"
          maxLength={500}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          className="h-8 w-full rounded-lg border bg-canvas pr-2 pl-9 -outline-offset-1 placeholder:text-muted pointer-coarse:h-10 pointer-coarse:text-base"
        />
      </div>
      <div className="relative min-h-32 flex-1 overflow-y-auto px-2 pb-3">
        {query.trim() ? <SearchResults query={query.trim()} /> : <Own />}
      </div>
      {!query.trim() && <Shared />}
    </>
  );
}
