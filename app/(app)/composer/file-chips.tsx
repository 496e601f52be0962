import { CircleAlert, Paperclip, X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/app/ui/button";
import { cn } from "@/app/ui/cn";
import { formatBytes } from "@/lib/protocol/files";
import type { PendingFile, Uploads } from "./use-uploads";

function describe({ state, size }: PendingFile): string {
  if ("error" in state) return state.error;
  return "id" in state ? formatBytes(size) : `Uploading, ${Math.round(state.progress * 100)}%`;
}

export function FileChips({ uploads }: { uploads: Uploads }): ReactNode {
  if (uploads.files.length === 0) return null;
  return (
    <ul aria-label="Files to send" className="w-full flex max-h-36 flex-wrap gap-2 overflow-y-auto px-3 pt-3">
      {uploads.files.map((file) => {
        const failed = "error" in file.state;
        const Icon = failed ? CircleAlert : Paperclip;
        return (
          <li
            key={file.key}
            className={cn(
              "relative flex max-w-72 items-center gap-2 overflow-hidden rounded-lg py-1 pr-1 pl-2.5",
              failed ? "bg-danger-soft text-danger" : "bg-sunken text-muted",
            )}
          >
            <Icon aria-hidden className="size-4 shrink-0" />
            <span className="min-w-0 text-xs">
              <span className="block truncate text-[0.8125rem] font-medium text-ink">{file.name}</span>
              <span role={failed ? "alert" : undefined}>{describe(file)}</span>
            </span>
            <IconButton icon={X} size="sm" label={`Remove ${file.name}`} onClick={() => uploads.remove([file])} />
            {"progress" in file.state && (
              <span
                className="absolute bottom-0 left-0 h-0.5 bg-accent"
                style={{ width: `${file.state.progress * 100}%` }}
              />
            )}
          </li>
        );
      })}
    </ul>
  );
}
