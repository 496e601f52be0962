import * as z from "zod";
import { idSchema, personSchema, timeSchema } from "./common";

/** `count` and `promptChars` hold for one person, and for one project. */
export const MEMORY_LIMITS = { chars: 1000, count: 200, promptChars: 8000 } as const;

export const memoryTextSchema = z
  .string()
  .trim()
  .min(1, { error: "must not be empty" })
  .max(MEMORY_LIMITS.chars, { error: `can have at most ${MEMORY_LIMITS.chars} characters` });

export const memoryScopeSchema = z.enum(["personal", "project"]);

export const memorySchema = z.object({
  id: idSchema,
  text: z.string(),
  scope: memoryScopeSchema,
  workspace_id: idSchema.nullable(),
  author: personSchema.describe("Who last wrote it, or whose agent did"),
  in_prompt: z.boolean().describe("False once newer ones have filled the room in the prompt"),
  created_at: timeSchema,
  updated_at: timeSchema,
});
export type Memory = z.infer<typeof memorySchema>;

export const memoryListSchema = z.object({ memories: z.array(memorySchema) });
export type MemoryList = z.infer<typeof memoryListSchema>;

export const memoryQuery = z.object({ workspace_id: idSchema.optional().describe("Only this project's") });
export type MemoryQuery = z.infer<typeof memoryQuery>;

export const memoryChangesSchema = z.object({ text: memoryTextSchema });

export const newMemorySchema = memoryChangesSchema.extend({
  workspace_id: idSchema.nullish().describe("A project. Without one, the memory is personal"),
});
export type NewMemory = z.infer<typeof newMemorySchema>;
