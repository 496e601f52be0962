import {
  File,
  FileArchive,
  FileCode,
  FileImage,
  FileSpreadsheet,
  FileText,
  type LucideIcon,
  Presentation,
} from "lucide-react";
import { extensionOf } from "@/lib/protocol/files";

export interface FileKind {
  icon: LucideIcon;
  /** `text` is tried on any file not known to be something else. */
  preview: "image" | "pdf" | "html" | "markdown" | "table" | "workbook" | "word" | "slides" | "text" | "none";
}

const KINDS: [extensions: string, kind: FileKind][] = [
  ["png jpg jpeg gif webp avif bmp ico svg", { icon: FileImage, preview: "image" }],
  ["pdf", { icon: FileText, preview: "pdf" }],
  ["html htm", { icon: FileCode, preview: "html" }],
  ["md markdown", { icon: FileText, preview: "markdown" }],
  ["csv tsv", { icon: FileSpreadsheet, preview: "table" }],
  ["txt log", { icon: FileText, preview: "text" }],
  ["js jsx ts tsx py rb go rs java c h cpp sh sql css json xml yaml yml toml", { icon: FileCode, preview: "text" }],
  ["xlsx xlsm xlsb xltx xls ods", { icon: FileSpreadsheet, preview: "workbook" }],
  ["docx docm dotx", { icon: FileText, preview: "word" }],
  ["pptx pptm ppsx potx", { icon: Presentation, preview: "slides" }],
  ["doc odt ppt odp", { icon: FileText, preview: "none" }],
  ["zip tar gz tgz bz2 xz zst 7z rar", { icon: FileArchive, preview: "none" }],
];

export function kindOfFile(filename: string): FileKind {
  const extension = extensionOf(filename);
  return (
    KINDS.find(([extensions]) => extensions.split(" ").includes(extension))?.[1] ?? { icon: File, preview: "text" }
  );
}

export function typeLabel(filename: string): string {
  const extension = extensionOf(filename);
  return extension && extension.length <= 8 ? extension.toUpperCase() : "File";
}
