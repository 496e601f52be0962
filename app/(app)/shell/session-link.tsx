import { Ellipsis, Hand } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { IconButton, Spinner } from "@/app/ui/button";
import { cn } from "@/app/ui/cn";
import type { Session } from "@/lib/protocol/sessions";
import { SessionMenu } from "./session-menu";
import { titleOf } from "./session-pages";

function StatusMark({ status }: Pick<Session, "status">): ReactNode {
  if (status === "idle") return null;
  const label = status === "waiting" ? "Waiting" : "Running";
  return (
    <span role="img" aria-label={label} title={label} className="shrink-0">
      {status === "waiting" ? <Hand className="size-3.5 text-hold" /> : <Spinner className="size-3.5 text-accent" />}
    </span>
  );
}

export function SessionLink({ session, own }: { session: Session; own: boolean }): ReactNode {
  const href = `/sessions/${session.id}`;
  const current = usePathname() === href;
  const title = titleOf(session);
  const trigger = (
    <IconButton
      icon={Ellipsis}
      size="sm"
      label={`Actions for ${title}`}
      className="not-group-hover:not-group-focus-within:data-[state=closed]:pointer-fine:sr-only"
    />
  );

  return (
    <li
      className={cn(
        "group relative flex items-center rounded-lg pr-0.5 hover:bg-hover",
        current && "bg-hover font-medium",
      )}
    >
      <Link
        href={href}
        prefetch={false}
        aria-current={current ? "page" : undefined}
        className="flex h-8 min-w-0 flex-1 items-center gap-2 rounded-lg pr-2 pl-2.5 -outline-offset-2 pointer-coarse:h-10"
      >
        <span title={title} className="flex-1 truncate">
          {title}
        </span>
        {own ? (
          <StatusMark status={session.status} />
        ) : (
          <span className="max-w-20 truncate text-xs text-muted">{session.owner.name}</span>
        )}
      </Link>
      {own && <SessionMenu session={session} trigger={trigger} />}
    </li>
  );
}
