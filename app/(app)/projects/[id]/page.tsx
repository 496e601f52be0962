import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { currentActor } from "@/app/current-actor";
import { isAppError } from "@/lib/protocol/errors";
import { listMemories } from "@/lib/services/memory";
import { getWorkspace } from "@/lib/services/workspaces/workspaces";
import { Project } from "./project";

// The page renders the title itself, because a project can be renamed while it is open.
export const metadata: Metadata = { title: { absolute: "" } };

export default async function ProjectPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const [actor, { id }] = await Promise.all([currentActor(), params]);
  const workspace = await getWorkspace(actor, id).catch((error) => {
    if (isAppError(error) && error.code === "not_found") notFound();
    throw error;
  });
  if (!workspace.project) notFound();
  const { memories } = await listMemories(actor, { workspace_id: workspace.id });
  return <Project key={workspace.id} id={workspace.id} memories={memories} />;
}
