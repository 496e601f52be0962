"use client";

import { FolderClosed } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useActivity } from "@/app/(app)/shell/activity";
import { useViewer } from "@/app/(app)/shell/shell";
import { EmptyState } from "@/app/ui/sections";
import { describeAudience } from "./audience";

export function ProjectList(): ReactNode {
  const viewer = useViewer();
  const projects = useActivity().workspaces.filter(({ project }) => project);
  if (projects.length === 0) {
    return (
      <EmptyState icon={FolderClosed} title="No projects yet">
        Make one here, or choose “Keep as a project” in the menu of a session whose files you want to keep.
      </EmptyState>
    );
  }
  return (
    <ul aria-label="Projects" className="grid gap-3 sm:grid-cols-2">
      {projects.map((project) => (
        <li key={project.id} className="min-w-0">
          <Link
            href={`/projects/${project.id}`}
            prefetch={false}
            className="flex h-full gap-3 rounded-xl border bg-surface p-4 shadow-card hover:bg-hover"
          >
            <FolderClosed aria-hidden className="mt-0.5 size-4 shrink-0 text-accent" />
            <span className="min-w-0 wrap-anywhere">
              <span className="block font-medium">{project.name}</span>
              <span className="text-[0.8125rem] text-muted">{describeAudience(project, viewer.id)}</span>
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}
