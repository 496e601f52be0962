import { RefreshCw, Trash2 } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { FileView } from "@/app/(app)/files/file-view";
import { Breadcrumbs, Entries } from "@/app/(app)/files/folder-view";
import { Toolbar } from "@/app/(app)/files/panel-parts";
import { useActivity } from "@/app/(app)/shell/activity";
import { api, urlOf } from "@/app/ui/api";
import { IconButton } from "@/app/ui/button";
import { cn } from "@/app/ui/cn";
import { FormDialog } from "@/app/ui/dialog";
import { type FileFinder, LinkedFiles } from "@/app/ui/linked-files";
import { useApi } from "@/app/ui/use-api";
import { Waiting } from "@/app/ui/waiting";
import type { FolderEntry } from "@/lib/protocol/files";
import type { WorkspaceInfo } from "@/lib/protocol/workspaces";
import { Uploads } from "./uploads";

const FRAME = "flex flex-col overflow-hidden rounded-xl border bg-surface shadow-card";

function contentUrl(id: string, path: string): string {
  return urlOf("GET /v1/workspaces/:id/files/content", { params: { id }, query: { path } });
}

export function ProjectFiles({ project: { id, name, read_only } }: { project: WorkspaceInfo }): ReactNode {
  const [folder, setFolder] = useState("");
  const [openPath, setOpenPath] = useState("");
  const [doomed, setDoomed] = useState<FolderEntry | null>(null);
  const params = { id };
  // A turn that has just ended may have changed the files.
  const reloadOn = useActivity().sessions;
  const listing = useApi("GET /v1/workspaces/:id/files", { params, query: { path: folder } }, { reloadOn });
  const file = listing.data?.entries.find(({ path }) => path === openPath);
  const neighbours = useMemo(
    (): FileFinder => ({ from: openPath, find: (path) => ({ url: contentUrl(id, path) }) }),
    [id, openPath],
  );

  const destroy = (path: string): Promise<void> =>
    api("DELETE /v1/workspaces/:id/files", { params, query: { path } }).finally(listing.reload);
  const deleteButton = (entry: FolderEntry): ReactNode => (
    <IconButton icon={Trash2} size="sm" label={`Delete ${entry.name}`} onClick={() => setDoomed(entry)} />
  );

  return (
    <>
      {file && (
        <div className={cn(FRAME, "h-[70dvh]")}>
          <FileView
            key={file.modified_at}
            file={{ ...file, url: contentUrl(id, file.path) }}
            backLabel="Back to the folder"
            onBack={() => setOpenPath("")}
            surround={(preview) => <LinkedFiles value={neighbours}>{preview}</LinkedFiles>}
          />
        </div>
      )}
      {/* Hidden and not removed, so that uploads go on while a file is open. */}
      <div className={cn(FRAME, "max-h-[70dvh]", file && "hidden")}>
        <Toolbar>
          <Breadcrumbs root={name} folder={folder} onPick={setFolder} />
          <IconButton icon={RefreshCw} label="Refresh" size="sm" onClick={listing.reload} />
          {!read_only && <Uploads projectId={id} folder={folder} onUploaded={listing.reload} />}
        </Toolbar>
        {listing.data ? (
          <Entries
            {...listing.data}
            onOpen={(entry) => (entry.kind === "folder" ? setFolder(entry.path) : setOpenPath(entry.path))}
            actionFor={read_only ? undefined : deleteButton}
          />
        ) : (
          <Waiting {...listing} />
        )}
      </div>
      {doomed && (
        <FormDialog
          danger
          title={`Delete “${doomed.name}”${doomed.kind === "folder" ? " and all that is in it" : ""}?`}
          description="This cannot be undone."
          submitLabel="Delete"
          refresh={false}
          onSubmit={() => destroy(doomed.path)}
          onClose={() => setDoomed(null)}
        />
      )}
    </>
  );
}
