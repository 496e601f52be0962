import type { ReactNode } from "react";
import { kindOfFile, typeLabel } from "@/app/(app)/files/file-kinds";
import { DownloadIcon } from "@/app/(app)/files/panel-parts";
import { cn } from "@/app/ui/cn";
import type { Artifact } from "@/lib/protocol/events";
import { formatBytes } from "@/lib/protocol/files";

interface ArtifactCardProps {
  artifact: Artifact;
  onOpen(): void;
  versions?: number;
  className?: string;
}

export function ArtifactCard({ artifact, onOpen, versions = 1, className }: ArtifactCardProps): ReactNode {
  const { filename, path, byte_size, url, masked_secrets } = artifact;
  const Icon = kindOfFile(filename).icon;
  const facts = [typeLabel(filename), formatBytes(byte_size), versions > 1 && `${versions} versions`];
  return (
    <div
      className={cn(
        "flex w-full max-w-sm items-center rounded-xl border bg-surface pr-2 shadow-card hover:border-line-strong",
        className,
      )}
    >
      <button
        type="button"
        onClick={onOpen}
        title={`Preview ${filename}`}
        className="flex min-w-0 flex-1 items-center gap-3 rounded-xl p-2.5 text-left"
      >
        <span className="grid size-10 shrink-0 place-items-center rounded-lg bg-accent-soft text-accent">
          <Icon aria-hidden className="size-5" />
        </span>
        <span className="min-w-0">
          <span className="block truncate font-medium">{filename}</span>
          <span className="block text-xs text-muted">{facts.filter(Boolean).join(" · ")}</span>
          {path !== filename && (
            // Cut at its start, since paths that look alike differ near their end.
            <span dir="rtl" title={path} className="block truncate text-left text-xs text-muted">
              <bdi dir="ltr">{path}</bdi>
            </span>
          )}
          {masked_secrets && (
            <span className="block text-xs text-hold wrap-anywhere">Masked in it: {masked_secrets.join(", ")}</span>
          )}
        </span>
      </button>
      <DownloadIcon href={url} filename={filename} />
    </div>
  );
}
