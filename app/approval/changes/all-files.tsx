import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "@/app/ui/button";
import { Dialog } from "@/app/ui/dialog";
import { Input } from "@/app/ui/field";
import { plural } from "@/app/ui/format";
import { useApi } from "@/app/ui/use-api";
import { useDebounced } from "@/app/ui/use-debounced";
import { Waiting } from "@/app/ui/waiting";
import { FileRow, type HeldAt } from "./file-row";

const PAGE = 100;

function Pages({ held, q }: { held: HeldAt; q: string }): ReactNode {
  const [start, setStart] = useState(0);
  const query = { q, cursor: String(start), limit: PAGE };
  const page = useApi("GET /v1/runs/:id/approvals/:approval/files", { params: held, query }, { keepPrevious: true });
  const { files = [], total = 0 } = page.data ?? {};
  const range = [start + 1, Math.min(start + PAGE, total)].map((place) => place.toLocaleString("en")).join("–");
  return (
    <>
      <div
        key={start}
        aria-busy={page.loading}
        className="h-[55dvh] overflow-y-auto rounded-xl border aria-busy:opacity-60"
      >
        {!page.data && <Waiting {...page} />}
        {page.data && total === 0 && (
          <p className="p-8 text-center text-muted">No changed file has that in its path.</p>
        )}
        <ul aria-label="Files" className="divide-y">
          {files.map((file) => (
            <FileRow key={file.path} file={file} held={held} />
          ))}
        </ul>
      </div>
      <div className="-my-2 flex items-center gap-1">
        <p role="status" className="flex-1 text-muted tabular-nums">
          {total > PAGE && `${range} of `}
          {page.data && plural(total, "file")}
        </p>
        <IconButton
          icon={ChevronLeft}
          label="Previous page"
          disabled={start === 0}
          onClick={() => setStart(start - PAGE)}
        />
        <IconButton
          icon={ChevronRight}
          label="Next page"
          disabled={start + PAGE >= total}
          onClick={() => setStart(start + PAGE)}
        />
      </div>
    </>
  );
}

/** Every file of a held change set, a page at a time. It starts with those that have `folder` in their path. */
export function AllFiles({ held, folder, onClose }: { held: HeldAt; folder: string; onClose(): void }): ReactNode {
  const [typed, setTyped] = useState(folder);
  const q = useDebounced(typed) ?? folder;
  return (
    <Dialog
      wide
      forReading
      title="Changes that wait"
      description="Approving lands them all. Harmless ones are last."
      onClose={onClose}
    >
      <Input
        type="search"
        aria-label="Filter by path"
        placeholder="Filter by path"
        spellCheck={false}
        autoCapitalize="none"
        maxLength={4096}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <Pages key={q} held={held} q={q} />
    </Dialog>
  );
}
