import * as z from "zod";
import { idSchema, timeSchema } from "./common";

/** For a snapshot, which a command that is not staged needs. */
export const UNDO_LIMITS = { fileBytes: 10 * 1024 ** 2, totalBytes: 1024 ** 3, files: 50_000 } as const;

export const CHANGE_SET_LIMITS = {
  files: 300_000,
  /** The new content of a change set that waits for a person. */
  heldBytes: 2 * 1024 ** 3,
  /** Past these, and past this many files in one folder that a tool can make again, a change is not kept for undo. */
  keptFileBytes: 1024 ** 3,
  keptBytes: 4 * 1024 ** 3,
  keptRegenerableFiles: 1000,
} as const;

/** What a path held at one moment. A link's content is its target. */
export interface FileVersion {
  kind: "file" | "link";
  sha256: string;
  size: number;
  mode: number;
  /** For git's index, a digest of what it lists. Its bytes change whenever git looks at the files. */
  entries?: string;
}

/** Null is "not there". */
export interface PathChange {
  path: string;
  before: FileVersion | null;
  after: FileVersion | null;
  /** Someone else also changed the file during the turn, or may have. */
  interleaved?: true;
  /** The git folder whose bookkeeping this is. */
  git?: string;
}

/** A folder that was made or removed, or whose mode changed. Null is "not there". */
export interface FolderChange {
  path: string;
  before: number | null;
  after: number | null;
}

/** A folder that a turn removed, or whose mode it changed, with the mode that it had. */
export interface OldFolder {
  path: string;
  mode: number;
}

const changeSchema = z.enum(["added", "modified", "deleted"]);

const leftOutSchema = z.object({
  path: z.string(),
  reason: z.enum(["ignored", "too_large", "unreadable"]),
  change: changeSchema.optional().describe("What the turn did to it, where that is known."),
});
export type LeftOut = z.infer<typeof leftOutSchema>;

const changedFileSchema = z.object({
  path: z.string(),
  change: changeSchema,
  state: z
    .enum(["restorable", "restored", "conflict", "protected"])
    .describe("`conflict`: it has changed again since. `protected`: a write deny rule covers it."),
});
export type ChangedFile = z.infer<typeof changedFileSchema>;

export const turnChangesSchema = z.object({
  run_id: idSchema,
  files: z.array(changedFileSchema),
  left_out: z.array(leftOutSchema),
  problem: z.string().nullable().describe("Why this turn has no undo point."),
  last_restore: z
    .object({ id: idSchema, count: z.number(), deletes: z.array(z.string()).describe("What undoing it would delete.") })
    .nullable()
    .describe("The restore that can be undone."),
});
export type TurnChanges = z.infer<typeof turnChangesSchema>;

export const changedTurnsSchema = z.object({
  turns: z.array(
    z.object({
      run_id: idSchema,
      count: z.number(),
      not_kept: z.number().describe("How many more it changed that cannot be restored."),
      undone: z.boolean(),
      created_at: timeSchema,
    }),
  ),
});
export type ChangedTurns = z.infer<typeof changedTurnsSchema>;

export const diffQuery = z.object({ path: z.string().min(1).max(4096) });

export const fileDiffSchema = z.object({
  diff: z.string().nullable(),
  note: z.string().nullable().describe("Why there is no diff."),
});
export type FileDiff = z.infer<typeof fileDiffSchema>;

export const undoRestoreBody = z.object({
  force: z.boolean().default(false).describe("Overwrite later changes too. They are kept, so this can be undone."),
});
export type UndoRestoreBody = z.infer<typeof undoRestoreBody>;

export const restoreBody = undoRestoreBody.extend({
  paths: z.array(z.string()).min(1).optional().describe("All of the turn's files, unless given."),
});
export type RestoreBody = z.infer<typeof restoreBody>;

export const restoreResultSchema = z.object({
  restore_id: idSchema.nullable().describe("Null when every file was already as wanted."),
  restored: z.array(z.string()),
});
export type RestoreResult = z.infer<typeof restoreResultSchema>;
