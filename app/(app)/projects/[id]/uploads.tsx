import { FolderUp, Upload } from "lucide-react";
import { type ChangeEvent, type ReactNode, useRef, useState } from "react";
import { useFileDrop } from "@/app/(app)/composer/use-file-drop";
import { api, hasDetail, messageOf } from "@/app/ui/api";
import { Button, IconButton } from "@/app/ui/button";
import { FormDialog } from "@/app/ui/dialog";
import { plural } from "@/app/ui/format";
import { Notice } from "@/app/ui/notice";
import { useHydrated } from "@/app/ui/use-hydrated";
import { LIMITS } from "@/lib/protocol/common";
import { formatBytes } from "@/lib/protocol/files";

const MOST_NAMED = 5;

interface Sending {
  file: File;
  folder: string;
}

async function sendFile(id: string, { file, folder }: Sending, replace: boolean): Promise<void> {
  if (file.size > LIMITS.uploadBytes) throw new Error(`It is over ${formatBytes(LIMITS.uploadBytes)}.`);
  // A dropped folder looks like a file, and sending it would fail as if the network had.
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Error("It cannot be read. For a folder, use “Upload a folder”.");
    });
  const form = new FormData();
  form.set("file", file, file.name);
  await api("POST /v1/workspaces/:id/files", { params: { id }, query: { path: folder, replace }, form });
}

function someOf(lines: string[]): string[] {
  return lines.length > MOST_NAMED ? [...lines.slice(0, MOST_NAMED), `and ${lines.length - MOST_NAMED} more`] : lines;
}

interface UploadsProps {
  projectId: string;
  folder: string;
  onUploaded(): unknown;
}

/** Takes files from its buttons or dropped on the page, and asks before it replaces any. */
export function Uploads({ projectId, folder, onUploaded }: UploadsProps): ReactNode {
  const [filesInput, folderInput] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  const [left, setLeft] = useState(0);
  const [taken, setTaken] = useState<Sending[]>([]);
  const [failures, setFailures] = useState<string[]>([]);
  const hydrated = useHydrated();

  async function send(batch: Sending[], replace: boolean): Promise<void> {
    setLeft((count) => count + batch.length);
    const refused: Sending[] = [];
    for (const one of batch) {
      await sendFile(projectId, one, replace).catch((error: unknown) => {
        if (hasDetail(error, "taken")) refused.push(one);
        else setFailures((known) => [...new Set([...known, `${one.file.name}: ${messageOf(error)}`])]);
      });
      setLeft((count) => count - 1);
    }
    setTaken((known) => [...known, ...refused]);
    onUploaded();
  }

  function take(files: FileList | null): void {
    const folderOf = ({ webkitRelativePath }: File): string =>
      [folder, ...webkitRelativePath.split("/").slice(0, -1)].filter(Boolean).join("/");
    setFailures([]);
    void send(
      Array.from(files ?? [], (file) => ({ file, folder: folderOf(file) })),
      false,
    );
  }

  function takeChosen({ target }: ChangeEvent<HTMLInputElement>): void {
    take(target.files);
    target.value = "";
  }

  const isDropping = useFileDrop(take);
  return (
    <>
      <input ref={filesInput} type="file" multiple hidden aria-label="Files to upload" onChange={takeChosen} />
      <input
        ref={folderInput}
        type="file"
        hidden
        aria-label="Folder to upload"
        onChange={takeChosen}
        {...{ webkitdirectory: "" }}
      />
      <IconButton
        icon={FolderUp}
        size="sm"
        label="Upload a folder"
        disabled={!hydrated}
        onClick={() => folderInput.current?.click()}
      />
      <Button
        size="sm"
        variant={isDropping ? "primary" : "secondary"}
        icon={Upload}
        disabled={!hydrated}
        pending={left > 0}
        onClick={() => filesInput.current?.click()}
      >
        {isDropping ? "Drop to upload" : left > 0 ? `${plural(left, "file")} to go` : "Upload"}
      </Button>
      {failures.length > 0 && (
        <Notice tone="danger" role="alert" title="Not uploaded" className="w-full whitespace-pre-line">
          {someOf(failures).join("\n")}
        </Notice>
      )}
      {taken.length > 0 && (
        <FormDialog
          danger
          title={`Replace ${plural(taken.length, "file")}?`}
          description={`The project has ${someOf(taken.map(({ file }) => file.name)).join(", ")} already. Replacing cannot be undone.`}
          submitLabel="Replace"
          refresh={false}
          onSubmit={() => send(taken, true)}
          onClose={() => setTaken([])}
        />
      )}
    </>
  );
}
