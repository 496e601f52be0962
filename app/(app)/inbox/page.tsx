import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentActor } from "@/app/current-actor";
import { Page } from "@/app/ui/sections";
import { listApprovals } from "@/lib/services/sessions/inbox";
import { InboxList } from "./inbox-list";

export const metadata: Metadata = { title: "Inbox" };

const PAGE = 50;

export default async function InboxPage(): Promise<ReactNode> {
  const initial = await listApprovals(await currentActor(), { limit: PAGE, order: "oldest" });
  return (
    <Page narrow title="Inbox" description="Approvals that you can decide now. Each one holds up a run.">
      <InboxList initial={initial} pageSize={PAGE} />
    </Page>
  );
}
