import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { currentActor } from "@/app/current-actor";
import { countInbox } from "@/lib/services/sessions/inbox";
import { listSessions } from "@/lib/services/sessions/sessions";
import { listWorkspaces } from "@/lib/services/workspaces/workspaces";
import { AccountNoticeBanner } from "./account/notice-banner";
import { ActivityProvider } from "./shell/activity";
import { ServerWarnings } from "./shell/server-warnings";
import { LIST_QUERY } from "./shell/session-pages";
import { Shell } from "./shell/shell";
import { FOLDED_COOKIE } from "./shell/sidebar-cookie";

export default async function AppLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const actor = await currentActor();
  const [page, inboxCount, { workspaces }] = await Promise.all([
    listSessions(actor, { ...LIST_QUERY, shared: false }),
    countInbox(actor),
    listWorkspaces(actor, { limit: 1000 }),
  ]);

  return (
    <ActivityProvider viewer={actor} initialPage={page} initialInboxCount={inboxCount} initialWorkspaces={workspaces}>
      <Shell
        viewer={actor}
        initiallyFolded={(await cookies()).has(FOLDED_COOKIE)}
        banners={
          <>
            <ServerWarnings actor={actor} />
            <AccountNoticeBanner actor={actor} />
          </>
        }
      >
        {children}
      </Shell>
    </ActivityProvider>
  );
}
