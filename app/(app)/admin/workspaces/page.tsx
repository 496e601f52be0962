import { FolderGit2 } from "lucide-react";
import type { ReactNode } from "react";
import { candidatesFor } from "@/app/(app)/admin/candidates";
import { describeMembers } from "@/app/(app)/admin/members";
import { currentAdmin } from "@/app/current-actor";
import { Badge } from "@/app/ui/badge";
import { EmptyState, Page } from "@/app/ui/sections";
import { type Column, Table } from "@/app/ui/table";
import type { WorkspaceInfo } from "@/lib/protocol/workspaces";
import { listConnections } from "@/lib/services/admin/connections";
import { listWorkspaces } from "@/lib/services/workspaces/workspaces";
import { AddWorkspace } from "./add-workspace";
import { WorkspaceActions } from "./workspace-actions";

export const metadata = { title: "Workspaces" };

const ALL = { limit: 1000 };

const COLUMNS: Column<WorkspaceInfo>[] = [
  {
    header: "Name",
    cell: ({ name, read_only }) => (
      <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <span className="font-medium wrap-anywhere">{name}</span>
        {read_only && <Badge tone="neutral">Read-only</Badge>}
      </span>
    ),
  },
  {
    header: "Files",
    cell: ({ kind, path, git_url, warning }) => (
      <>
        <p className="font-mono text-[0.8125rem] wrap-anywhere">{path ?? git_url}</p>
        <p className="text-xs text-muted">
          {kind === "git" ? "Cloned for each session" : "One directory, shared by its sessions"}
        </p>
        {warning && <p className="mt-1 text-xs text-hold">{warning}</p>}
      </>
    ),
  },
  { header: "Open to", cell: ({ members }) => describeMembers(members), className: "whitespace-nowrap" },
  { header: "Secrets", cell: ({ secret_names }) => secret_names?.length || <span className="text-muted">None</span> },
];

export default async function WorkspacesPage(): Promise<ReactNode> {
  const actor = await currentAdmin();
  const [usable, people, all] = await Promise.all([
    listWorkspaces(actor, ALL),
    candidatesFor(actor),
    listConnections(actor, ALL),
  ]);
  const workspaces = usable.workspaces.filter(({ project }) => !project);
  const connections = all.connections.filter(({ kind }) => kind === "http");
  const actions: Column<WorkspaceInfo> = {
    header: "Actions",
    actions: true,
    cell: (workspace) => <WorkspaceActions workspace={workspace} people={people} connections={connections} />,
  };
  return (
    <Page
      title="Workspaces"
      description="The directories and repositories that people can choose for a session."
      actions={<AddWorkspace people={people} connections={connections} />}
    >
      {workspaces.length ? (
        <Table label="Workspaces" rows={workspaces} rowKey={({ id }) => id} columns={[...COLUMNS, actions]} />
      ) : (
        <EmptyState icon={FolderGit2} title="No workspaces yet">
          Each session works in an empty private folder. Add a repository or a directory to give the agent real code.
        </EmptyState>
      )}
    </Page>
  );
}
