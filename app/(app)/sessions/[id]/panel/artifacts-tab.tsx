import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import { DownloadLink, Scroller, Toolbar } from "@/app/(app)/files/panel-parts";
import { urlOf } from "@/app/ui/api";
import { Select } from "@/app/ui/field";
import { plural } from "@/app/ui/format";
import { EmptyState } from "@/app/ui/sections";
import type { Artifact } from "@/lib/protocol/events";
import { lineageOf } from "@/lib/protocol/files";
import { ArtifactCard } from "./artifact-card";
import { SessionFileView } from "./session-file-view";

interface ArtifactsTabProps {
  sessionId: string;
  artifacts: Artifact[];
  openId: string | null;
  onOpen(id: string | null): void;
}

export function ArtifactsTab({ sessionId, artifacts, openId, onOpen }: ArtifactsTabProps): ReactNode {
  const versionsOf = (artifact: Artifact): Artifact[] =>
    artifacts.filter((other) => lineageOf(other) === lineageOf(artifact));

  const open = artifacts.find(({ id }) => id === openId);
  if (open) {
    const versions = versionsOf(open);
    return (
      <SessionFileView
        file={{ name: open.filename, size: open.byte_size, url: open.url, path: open.path, artifactId: open.id }}
        backLabel="All artifacts"
        onBack={() => onOpen(null)}
      >
        {versions.length > 1 && (
          <Select aria-label="Version" value={open.id} onChange={(event) => onOpen(event.target.value)}>
            {versions.map(({ id }, index) => (
              <option key={id} value={id}>
                Version {index + 1} of {versions.length}
              </option>
            ))}
          </Select>
        )}
      </SessionFileView>
    );
  }

  const newest = artifacts.filter((artifact) => versionsOf(artifact).at(-1) === artifact).reverse();
  if (newest.length === 0) {
    return (
      <div className="p-4">
        <EmptyState icon={Paperclip} title="No artifacts yet">
          Files that the agent hands over appear here, to preview and download.
        </EmptyState>
      </div>
    );
  }
  return (
    <>
      <Toolbar>
        <span className="flex-1 pl-1 text-muted">{plural(newest.length, "file")}</span>
        <DownloadLink href={urlOf("GET /v1/sessions/:id/artifacts/zip", { params: { id: sessionId } })}>
          Download all
        </DownloadLink>
      </Toolbar>
      <Scroller label="Artifacts">
        <ul className="flex flex-col gap-2">
          {newest.map((artifact) => (
            <li key={artifact.id}>
              <ArtifactCard
                artifact={artifact}
                versions={versionsOf(artifact).length}
                onOpen={() => onOpen(artifact.id)}
                className="max-w-none"
              />
            </li>
          ))}
        </ul>
      </Scroller>
    </>
  );
}
