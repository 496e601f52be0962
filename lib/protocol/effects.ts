import * as z from "zod";
import { nextCursorSchema, pageQuery } from "./common";
import { proposedSchema } from "./outgoing";

const effectFileSchema = z.object({
  path: z.string(),
  change: z.enum(["added", "modified", "deleted"]),
  size: z.number().optional().describe("In bytes: before the change, or after it for an added file."),
  issue: z.string().optional().describe("Why this file is at issue."),
  diff: z.string().optional().describe("Given for the first few files, where they are text and no rule hides them."),
});
export type EffectFile = z.infer<typeof effectFileSchema>;

export const OUTLINE_ROWS = 4;

const outlineRowSchema = effectFileSchema.extend({
  count: z.number().optional().describe("Given where the row stands for several files of a folder."),
});
export type OutlineRow = z.infer<typeof outlineRowSchema>;

/** What a call did or would do, as found by trying it. */
export const effectsSchema = z.object({
  summary: z.string(),
  files: z.array(effectFileSchema).optional().describe("The files at issue come first."),
  more: z.number().optional().describe("How many further files changed."),
  at_issue: z.number().optional().describe("How many of a held change set's files are why it waits."),
  outline: z.array(outlineRowSchema).optional().describe("Where many files are at issue, the largest groups of them."),
  proposed: proposedSchema.optional(),
  rows: z.number().optional().describe("How many rows a statement would change."),
});
export type Effects = z.infer<typeof effectsSchema>;

export function countFiles({ files = [], more = 0 }: Effects): number {
  return files.length + more;
}

export const heldFilesQuery = pageQuery.extend({
  cursor: z
    .string()
    .regex(/^\d{1,9}$/, { error: "must be a next_cursor of this list" })
    .optional(),
  q: z.string().max(4096).optional().describe("Keeps the files with this text in their path, in either case."),
});
export type HeldFilesQuery = z.infer<typeof heldFilesQuery>;

export const heldFilesSchema = z.object({
  files: z.array(effectFileSchema.omit({ diff: true })),
  total: z.number().describe("How many match, on all pages."),
  next_cursor: nextCursorSchema,
});
export type HeldFiles = z.infer<typeof heldFilesSchema>;
