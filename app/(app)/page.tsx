import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentActor } from "@/app/current-actor";
import { listModels } from "@/lib/services/admin/models";
import { serverInfo } from "@/lib/services/server-info";
import { NewSession } from "./new-session/new-session";

export const metadata: Metadata = { title: "New session" };

export default async function HomePage({
  searchParams,
}: {
  searchParams: Promise<{ tour?: string }>;
}): Promise<ReactNode> {
  const actor = await currentActor();
  const [models, { refusedModes, defaultMode }, { tour }] = await Promise.all([
    listModels(actor),
    serverInfo(),
    searchParams,
  ]);
  return <NewSession models={models} refusedModes={refusedModes} defaultMode={defaultMode} startTour={tour === "1"} />;
}
