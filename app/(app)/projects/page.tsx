import type { ReactNode } from "react";
import { Page } from "@/app/ui/sections";
import { NewProject } from "./new-project";
import { ProjectList } from "./project-list";

export const metadata = { title: "Projects" };

export default function ProjectsPage(): ReactNode {
  return (
    <Page
      narrow
      title="Projects"
      description="Files and instructions that last from one session to the next."
      actions={<NewProject />}
    >
      <ProjectList />
    </Page>
  );
}
