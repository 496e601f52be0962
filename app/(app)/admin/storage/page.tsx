import type { ReactNode } from "react";
import { currentAdmin } from "@/app/current-actor";
import { Card, Page, Section } from "@/app/ui/sections";
import { type Column, Table } from "@/app/ui/table";
import { formatBytes } from "@/lib/protocol/files";
import { readStorage } from "@/lib/services/admin/storage";

export const metadata = { title: "Storage" };

interface Holder {
  id: string;
  name: string;
  bytes: number;
}

interface HoldersProps {
  title: string;
  description: string;
  header: string;
  rows: Holder[];
  showsIds?: boolean;
}

function Holders({ title, description, header, rows, showsIds }: HoldersProps): ReactNode {
  if (rows.length === 0) return null;
  const columns: Column<Holder>[] = [
    { header, cell: ({ name }) => <span className="font-medium wrap-anywhere">{name}</span> },
    { header: "Size", numeric: true, cell: ({ bytes }) => formatBytes(bytes) },
  ];
  const folder = ({ id }: Holder): ReactNode => <span className="font-mono text-[0.8125rem]">sessions/{id}</span>;
  if (showsIds) columns.splice(1, 0, { header: "Folder", cell: folder });
  return (
    <Section title={title} description={description}>
      <Table label={title} columns={columns} rows={rows} rowKey={({ id }) => id} />
    </Section>
  );
}

export default async function StoragePage(): Promise<ReactNode> {
  const storage = await readStorage(await currentAdmin());
  const totals = {
    Free: storage.free_bytes,
    "Whole disk": storage.total_bytes,
    "Holdpoint's home": storage.home_bytes,
    Database: storage.database_bytes,
  };
  return (
    <Page
      title="Storage"
      description={`New work is refused while less than ${formatBytes(storage.min_free_bytes)} is free. People can delete their sessions, and a retention period under Settings clears idle ones.`}
    >
      <div className="grid grid-cols-2 gap-4 lg:grid-cols-4">
        {Object.entries(totals).map(([label, bytes]) => (
          <Card key={label}>
            <p className="text-muted">{label}</p>
            <p className="mt-1 text-2xl font-semibold tracking-tight tabular-nums">{formatBytes(bytes)}</p>
          </Card>
        ))}
      </div>
      <Holders
        title="By person"
        description="Their sessions' files, uploads, projects and package caches."
        header="Person"
        rows={storage.people}
      />
      <Holders
        title="Largest sessions"
        description="Only its owner can open or delete a session."
        header="Owner"
        rows={storage.sessions.map(({ owner, ...session }) => ({ ...session, name: owner.name }))}
        showsIds
      />
      <Holders
        title="By workspace"
        description="What Holdpoint keeps for a workspace, and not the directory itself."
        header="Workspace"
        rows={storage.workspaces}
      />
    </Page>
  );
}
