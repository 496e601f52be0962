import { EyeOff } from "lucide-react";
import type { ReactNode } from "react";
import { refusal, unreachable } from "@/app/ui/api";
import { Notice } from "@/app/ui/notice";
import { EmptyState } from "@/app/ui/sections";

export interface PreviewedFile {
  name: string;
  size: number;
  url: string;
  /** In the workspace. */
  path: string;
  artifactId?: string;
}

export interface ViewerProps {
  file: PreviewedFile;
  label: string;
}

export interface FileStart {
  bytes: Uint8Array;
  /** The file goes on past the limit. */
  isCut: boolean;
}

/** Every preview gets its bytes here. */
export async function loadStart(url: string, limit: number): Promise<FileStart> {
  const response = await fetch(url, { headers: { Range: `bytes=0-${limit}` }, cache: "no-store" }).catch(() => {
    throw unreachable();
  });
  // No range fits an empty file.
  if (response.status === 416) return { bytes: new Uint8Array(), isCut: false };
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  const bytes = new Uint8Array(await response.arrayBuffer());
  return { bytes: bytes.subarray(0, limit), isCut: bytes.length > limit };
}

export function NoPreview({ children = "Download this file to open it." }: { children?: string }): ReactNode {
  return (
    <div className="p-4">
      <EmptyState icon={EyeOff} title="No preview">
        {children}
      </EmptyState>
    </div>
  );
}

/** How what is shown falls short of the file. */
export function Shortfall({ notes }: { notes: (string | false | null)[] }): ReactNode {
  const text = notes.filter(Boolean).join(" ");
  return text && <Notice className="m-3 shrink-0">{text}</Notice>;
}
