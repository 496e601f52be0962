import { Download, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Breadcrumbs, Entries } from "@/app/(app)/files/folder-view";
import { Toolbar } from "@/app/(app)/files/panel-parts";
import { useChat } from "@/app/(app)/sessions/[id]/chat-context";
import { urlOf } from "@/app/ui/api";
import { Button, IconButton } from "@/app/ui/button";
import { useApi } from "@/app/ui/use-api";
import { Waiting } from "@/app/ui/waiting";
import { PatchDialog } from "./patch-dialog";
import { SessionFileView } from "./session-file-view";

export function FilesTab({ sessionId }: { sessionId: string }): ReactNode {
  const [folder, setFolder] = useState("");
  const [openPath, setOpenPath] = useState<string | null>(null);
  const [showsPatch, setShowsPatch] = useState(false);
  const request = { params: { id: sessionId }, query: { path: folder } };
  const listing = useApi("GET /v1/sessions/:id/files", request, { reloadOn: useChat().revision });

  const file = listing.data?.entries.find(({ path }) => path === openPath);
  if (file) {
    const url = urlOf("GET /v1/files", { query: { session_id: sessionId, path: file.path } });
    return (
      <SessionFileView
        key={file.modified_at}
        file={{ ...file, url }}
        backLabel="Back to the folder"
        onBack={() => setOpenPath(null)}
      />
    );
  }
  return (
    <>
      <Toolbar>
        <Breadcrumbs root="Workspace" folder={folder} onPick={setFolder} />
        <IconButton icon={RefreshCw} label="Refresh" size="sm" onClick={listing.reload} />
        {listing.data?.workspace_kind === "git" && (
          <Button size="sm" icon={Download} onClick={() => setShowsPatch(true)}>
            Changes as a patch
          </Button>
        )}
      </Toolbar>
      {showsPatch && <PatchDialog onClose={() => setShowsPatch(false)} />}
      {listing.data ? (
        <Entries
          {...listing.data}
          onOpen={(entry) => (entry.kind === "folder" ? setFolder(entry.path) : setOpenPath(entry.path))}
        />
      ) : (
        <Waiting {...listing} />
      )}
    </>
  );
}
