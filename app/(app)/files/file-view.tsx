import { ArrowLeft, Code, Eye } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "@/app/ui/button";
import { formatBytes } from "@/lib/protocol/files";
import { kindOfFile, typeLabel } from "./file-kinds";
import { DownloadIcon, Toolbar } from "./panel-parts";
import { Preview } from "./preview";
import type { PreviewedFile } from "./viewers/viewer";

export interface FileViewProps {
  file: PreviewedFile;
  backLabel: string;
  onBack(): void;
  /** Gives the preview what only its place knows, such as where its links lead. */
  surround(preview: ReactNode): ReactNode;
  /** More controls for the toolbar. */
  children?: ReactNode;
}

export function FileView({ file, backLabel, onBack, surround, children }: FileViewProps): ReactNode {
  const [showsSource, setShowsSource] = useState(false);
  const { preview } = kindOfFile(file.name);
  const hasSource = preview === "html" || preview === "markdown" || preview === "table";
  return (
    <>
      <Toolbar>
        <IconButton icon={ArrowLeft} label={backLabel} size="sm" onClick={onBack} />
        <div className="min-w-0 flex-1">
          <h2 title={file.name} className="truncate font-medium">
            {file.name}
          </h2>
          <p className="text-xs text-muted">
            {typeLabel(file.name)} · {formatBytes(file.size)}
          </p>
        </div>
        {children}
        {hasSource && (
          <IconButton
            icon={showsSource ? Eye : Code}
            label={showsSource ? "Show preview" : "Show source"}
            size="sm"
            onClick={() => setShowsSource(!showsSource)}
          />
        )}
        <DownloadIcon href={file.url} filename={file.name} size="sm" />
      </Toolbar>
      {surround(<Preview key={file.url} file={file} as={hasSource && showsSource ? "text" : preview} />)}
    </>
  );
}
