import { Inbox, ListChecks, type LucideIcon, Settings, SquarePen } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { cn } from "@/app/ui/cn";
import { Logo } from "@/app/ui/logo";
import type { Actor } from "@/lib/protocol/common";
import { useActivity } from "./activity";
import { SessionList } from "./session-list";
import { ViewerMenu } from "./viewer-menu";

function NavLink({ href, icon: Icon, children }: { href: string; icon: LucideIcon; children: ReactNode }): ReactNode {
  const pathname = usePathname();
  const current = pathname === href || pathname.startsWith(`${href}/`);
  return (
    <Link
      href={href}
      prefetch={false}
      aria-current={current ? "page" : undefined}
      className={cn(
        "flex h-8 items-center gap-2.5 rounded-lg px-2.5 hover:bg-hover pointer-coarse:h-10",
        current && "bg-hover font-medium",
      )}
    >
      <Icon aria-hidden className="size-4 text-muted" />
      {children}
    </Link>
  );
}

export function Sidebar({ viewer }: { viewer: Actor }): ReactNode {
  const { inbox } = useActivity();
  return (
    <nav aria-label="Main" className="flex h-full flex-col bg-sunken">
      <div className="flex h-12 shrink-0 items-center px-4">
        <Logo />
      </div>
      <div className="flex flex-col gap-px px-2">
        <NavLink href="/" icon={SquarePen}>
          New session
        </NavLink>
        <NavLink href="/inbox" icon={Inbox}>
          Inbox{" "}
          {inbox.count > 0 && (
            <span className="ml-auto min-w-5 rounded-full bg-hold px-1.5 text-center text-xs leading-5 font-semibold text-on-accent tabular-nums">
              {inbox.count}
              <span className="sr-only"> waiting</span>
            </span>
          )}
        </NavLink>
        <NavLink href="/rules" icon={ListChecks}>
          Rules
        </NavLink>
        {viewer.role === "admin" && (
          <NavLink href="/admin" icon={Settings}>
            Admin
          </NavLink>
        )}
      </div>
      <SessionList />
      <div className="border-t p-2">
        <ViewerMenu viewer={viewer} />
      </div>
    </nav>
  );
}
