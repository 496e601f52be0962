import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentActor } from "@/app/current-actor";
import { listModels } from "@/lib/services/admin/models";
import { serverInfo } from "@/lib/services/server-info";
import { listWorkspaces } from "@/lib/services/workspaces/workspaces";
import { NewSession } from "./new-session/new-session";

export const metadata: Metadata = { title: "New session" };

export default async function HomePage({
  searchParams,
}: {
  searchParams: Promise<{ tour?: string }>;
}): Promise<ReactNode> {
  const actor = await currentActor();
  const [models, { workspaces }, { refusedModes, defaultMode }, { tour }] = await Promise.all([
    listModels(actor),
    listWorkspaces(actor, { limit: 1000 }),
    serverInfo(),
    searchParams,
  ]);
  return (
    <NewSession
      models={models}
      workspaces={workspaces}
      refusedModes={refusedModes}
      defaultMode={defaultMode}
      startTour={tour === "1"}
    />
  );
}
