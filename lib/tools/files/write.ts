import * as z from "zod";
import { defineFileChange } from "./change";
import { filePathArgument } from "./path";

export const writeTool = defineFileChange({
  name: "write",
  description:
    "Creates a file, with any missing folders, or replaces all of one. To change part of a file, use edit. " +
    "The person cannot download a file until you attach it with attach_file.",
  schema: z.object({ file_path: filePathArgument, content: z.string() }),
  change({ content }, target) {
    const bytes = Buffer.from(content);
    return { bytes, summary: `${target.bytes ? "Replaced" : "Created"} ${target.path} (${bytes.length} bytes).` };
  },
});
