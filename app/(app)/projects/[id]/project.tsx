"use client";

import { FolderX, SquarePen } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { AddMemory, MemoryList } from "@/app/(app)/memory/memory-list";
import { useNextWorkspace } from "@/app/(app)/new-session/use-next-workspace";
import { describeAudience } from "@/app/(app)/projects/audience";
import { useActivity } from "@/app/(app)/shell/activity";
import { useViewer } from "@/app/(app)/shell/shell";
import { Button } from "@/app/ui/button";
import { CodeBlock } from "@/app/ui/code";
import { Card, EmptyState, Page, Section } from "@/app/ui/sections";
import { useHydrated } from "@/app/ui/use-hydrated";
import type { Memory } from "@/lib/protocol/memory";
import { ProjectActions } from "./project-actions";
import { ProjectFiles } from "./project-files";
import { ProjectSessions } from "./project-sessions";

export function Project({ id, memories }: { id: string; memories: Memory[] }): ReactNode {
  const router = useRouter();
  const viewer = useViewer();
  const hydrated = useHydrated();
  const [, setNextWorkspace] = useNextWorkspace();
  const project = useActivity().workspaces.find((workspace) => workspace.id === id);
  if (!project) {
    return (
      <div className="m-auto p-4">
        <title>Projects · Holdpoint</title>
        <EmptyState icon={FolderX} title="This project is no longer available">
          It was deleted, or its owner stopped sharing it.
        </EmptyState>
      </div>
    );
  }

  function startSession(): void {
    setNextWorkspace(id);
    router.push("/");
  }

  const { name, instructions, setup, read_only, can_change } = project;
  const actions = (
    <>
      <Button variant="primary" icon={SquarePen} disabled={!hydrated} onClick={startSession}>
        New session here
      </Button>
      {can_change && <ProjectActions project={project} />}
    </>
  );
  return (
    <Page narrow title={name} description={describeAudience(project, viewer.id)} actions={actions}>
      <title>{`${name} · Holdpoint`}</title>
      <Section title="Files">
        <ProjectFiles project={project} />
      </Section>
      <ProjectSessions projectId={id} />
      {instructions && (
        <Section title="Instructions" description="The agent reads these in each session here.">
          <Card dir="auto" className="whitespace-pre-wrap wrap-anywhere">
            {instructions}
          </Card>
        </Section>
      )}
      {setup && (
        <Section title="Setup" description="This runs before each session's first step.">
          <CodeBlock title="Setup command" code={setup} />
        </Section>
      )}
      <Section
        title="Memory"
        description="Short facts that every session here has. The agent keeps one when you tell it to."
        actions={!read_only && <AddMemory only={id} />}
      >
        {memories.length > 0 && <MemoryList label="Memory" memories={memories} canEdit={!read_only} />}
      </Section>
    </Page>
  );
}
