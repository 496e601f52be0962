import {
  BookOpen,
  Brain,
  CalendarClock,
  FolderClosed,
  Inbox,
  ListChecks,
  type LucideIcon,
  Settings,
  SquarePen,
} from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { cn } from "@/app/ui/cn";
import { Logo } from "@/app/ui/logo";
import type { Actor } from "@/lib/protocol/common";
import { useActivity } from "./activity";
import { SessionList } from "./session-list";
import { ViewerMenu } from "./viewer-menu";

interface NavLinkProps {
  href: string;
  icon: LucideIcon;
  label: string;
  folded: boolean;
  waiting?: number;
}

function NavLink({ href, icon: Icon, label, folded, waiting = 0 }: NavLinkProps): ReactNode {
  const pathname = usePathname();
  const current = pathname === href || pathname.startsWith(`${href}/`);
  return (
    <Link
      href={href}
      prefetch={false}
      title={folded ? label : undefined}
      aria-current={current ? "page" : undefined}
      className={cn(
        "relative flex h-8 items-center gap-2.5 rounded-lg px-2.5 hover:bg-hover pointer-coarse:h-10",
        current && "bg-hover font-medium",
        folded && "justify-center",
      )}
    >
      <Icon aria-hidden className="size-4 text-muted" />
      <span className={cn(folded && "sr-only")}>{label}</span>{" "}
      {waiting > 0 && (
        <span
          className={cn(
            "rounded-full bg-hold text-center text-xs font-semibold text-on-accent tabular-nums",
            folded ? "absolute -top-0.5 -right-1 min-w-4 px-1 leading-4" : "ml-auto min-w-5 px-1.5 leading-5",
          )}
        >
          {waiting}
          <span className="sr-only"> waiting</span>
        </span>
      )}
    </Link>
  );
}

interface SidebarProps {
  viewer: Actor;
  /** Leaves only a rail of icons. */
  folded?: boolean;
  foldButton?: ReactNode;
}

export function Sidebar({ viewer, folded = false, foldButton }: SidebarProps): ReactNode {
  const { inbox } = useActivity();
  return (
    <nav aria-label="Main" className="flex h-full flex-col overflow-y-auto bg-sunken">
      <div className={cn("flex h-12 shrink-0 items-center justify-between px-2", !folded && "pl-4")}>
        {!folded && <Logo />}
        {foldButton}
      </div>
      <div className="flex shrink-0 flex-col gap-px px-2">
        <NavLink href="/" icon={SquarePen} label="New session" folded={folded} />
        <NavLink href="/inbox" icon={Inbox} label="Inbox" folded={folded} waiting={inbox.count} />
        <NavLink href="/projects" icon={FolderClosed} label="Projects" folded={folded} />
        <NavLink href="/skills" icon={BookOpen} label="Skills" folded={folded} />
        <NavLink href="/memory" icon={Brain} label="Memory" folded={folded} />
        <NavLink href="/schedules" icon={CalendarClock} label="Schedules" folded={folded} />
        <NavLink href="/rules" icon={ListChecks} label="Rules" folded={folded} />
        {viewer.role === "admin" && <NavLink href="/admin" icon={Settings} label="Admin" folded={folded} />}
      </div>
      {!folded && (
        <>
          <SessionList />
          <div className="border-t p-2">
            <ViewerMenu viewer={viewer} />
          </div>
        </>
      )}
    </nav>
  );
}
