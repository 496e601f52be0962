import * as z from "zod";
import { PlainError } from "@/lib/base/plain-error";
import { isSmallText, runJob } from "@/lib/files/thread/pool";
import { defineFileChange } from "./change";
import { filePathArgument } from "./path";

export const editTool = defineFileChange({
  name: "edit",
  description:
    "Replaces exact text in a file. old_string must occur once, unless replace_all is set, so include enough of the " +
    "lines around it. Leave out the line numbers that read shows. The file keeps its encoding and line ends.",
  schema: z.object({
    file_path: filePathArgument,
    old_string: z.string().min(1, { error: "must not be empty; use write to create a file" }),
    new_string: z.string(),
    replace_all: z.boolean().nullish(),
  }),
  async change({ old_string, new_string, replace_all }, { path, bytes: before, readDenial }) {
    // Whether an edit matches would tell what the file says.
    if (readDenial) throw new PlainError(readDenial);
    if (!before) throw new PlainError(`${path} does not exist. Use write to create it.`);
    const { replaceInBytes } = await import("@/lib/files/replace");
    const { bytes: edited, count } = isSmallText(before)
      ? await replaceInBytes(before, old_string, new_string)
      : await runJob("replaceInBytes", [before, old_string, new_string]);
    const bytes = Buffer.from(edited.buffer, edited.byteOffset, edited.length);
    if (count === 0) {
      throw new PlainError(`old_string was not found in ${path}. Read the file, and copy the text with its spacing.`);
    }
    if (count > 1 && !replace_all) {
      throw new PlainError(`old_string occurs ${count} times in ${path}. Include more around it, or set replace_all.`);
    }
    if (bytes.equals(before)) throw new PlainError("old_string and new_string are the same, so nothing would change.");
    return { bytes, summary: `Edited ${path}: ${count} ${count === 1 ? "replacement" : "replacements"}.` };
  },
});
