import { ChevronRight, FileSymlink, Folder, FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/app/ui/cn";
import { plural } from "@/app/ui/format";
import { EmptyState } from "@/app/ui/sections";
import { Time } from "@/app/ui/time";
import { type FolderEntry, type FolderListing, formatBytes } from "@/lib/protocol/files";
import { kindOfFile } from "./file-kinds";
import { Scroller } from "./panel-parts";

interface BreadcrumbsProps {
  /** What the top folder is called. */
  root: string;
  folder: string;
  onPick(folder: string): void;
}

export function Breadcrumbs({ root, folder, onPick }: BreadcrumbsProps): ReactNode {
  const names = folder.split("/").filter(Boolean);
  const crumbs = [root, ...names].map((name, depth) => ({ name, path: names.slice(0, depth).join("/") }));
  return (
    <nav aria-label="Folder" className="flex min-w-0 flex-1 basis-32 flex-wrap items-center">
      {crumbs.map(({ name, path }) => (
        <span key={path} className="flex min-w-0 items-center">
          {path && <ChevronRight aria-hidden className="size-3.5 shrink-0 text-muted" />}
          <button
            type="button"
            aria-current={path === folder ? "location" : undefined}
            onClick={() => onPick(path)}
            className={cn(
              "truncate rounded-md px-1.5 py-1 hover:bg-hover",
              path === folder ? "font-medium" : "text-muted",
            )}
          >
            {name}
          </button>
        </span>
      ))}
    </nav>
  );
}

interface EntriesProps extends FolderListing {
  onOpen(entry: FolderEntry): void;
  actionFor?(entry: FolderEntry): ReactNode;
}

export function Entries({ entries, omitted, onOpen, actionFor }: EntriesProps): ReactNode {
  if (entries.length === 0) {
    return (
      <div className="p-4">
        <EmptyState icon={FolderOpen} title="This folder is empty" />
      </div>
    );
  }
  return (
    <Scroller label="Files in this folder" className="p-2">
      <ul>
        {entries.map((entry) => {
          const Icon = { folder: Folder, link: FileSymlink, file: kindOfFile(entry.name).icon }[entry.kind];
          return (
            <li key={entry.path} className="flex items-center gap-1">
              <button
                type="button"
                onClick={() => onOpen(entry)}
                className="flex min-w-0 flex-1 items-center gap-2.5 rounded-lg px-2.5 py-1.5 text-left hover:bg-hover pointer-coarse:py-2.5"
              >
                <Icon
                  aria-hidden
                  className={cn("size-4 shrink-0", entry.kind === "folder" ? "text-accent" : "text-muted")}
                />
                <span className="min-w-0 flex-1 truncate">{entry.name}</span>
                <span className="text-xs text-muted tabular-nums">
                  {entry.kind === "file" && formatBytes(entry.size)}
                </span>
                <Time value={entry.modified_at} className="w-22 text-right text-xs text-muted" />
              </button>
              {actionFor?.(entry)}
            </li>
          );
        })}
      </ul>
      {omitted > 0 && <p className="p-2.5 text-muted">Not listed: {plural(omitted, "more item")}.</p>}
    </Scroller>
  );
}
