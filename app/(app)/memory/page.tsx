import type { ReactNode } from "react";
import { currentActor } from "@/app/current-actor";
import { Page, Section } from "@/app/ui/sections";
import type { Memory } from "@/lib/protocol/memory";
import { listMemories } from "@/lib/services/memory";
import { listWorkspaces } from "@/lib/services/workspaces/workspaces";
import { AddMemory, MemoryList } from "./memory-list";

export const metadata = { title: "Memory" };

export default async function MemoryPage(): Promise<ReactNode> {
  const actor = await currentActor();
  const [{ memories }, { workspaces }] = await Promise.all([
    listMemories(actor),
    listWorkspaces(actor, { limit: 1000 }),
  ]);
  const projects = workspaces.filter(({ project }) => project);
  const memoriesOf = (id: string | null): Memory[] => memories.filter(({ workspace_id }) => workspace_id === id);

  return (
    <Page
      narrow
      title="Memory"
      description="Short facts that the agent has in later sessions. Tell it to remember something, or add it here."
      actions={<AddMemory projects={projects.filter(({ read_only }) => !read_only)} />}
    >
      <Section title="Yours" description="Only your own sessions have these, and not while they are shared.">
        <MemoryList label="Yours" memories={memoriesOf(null)} canEdit />
      </Section>
      {projects
        .filter(({ id }) => memoriesOf(id).length > 0)
        .map(({ id, name, read_only }) => (
          <Section key={id} title={name} description="Every session in this project has these.">
            <MemoryList label={name} memories={memoriesOf(id)} canEdit={!read_only} />
          </Section>
        ))}
    </Page>
  );
}
