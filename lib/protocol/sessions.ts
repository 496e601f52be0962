import * as z from "zod";
import {
  effortSchema,
  filledText,
  idSchema,
  instructionsSchema,
  modeSchema,
  pageQuery,
  personSchema,
  timeSchema,
  usageSchema,
} from "./common";
import { spendingSchema } from "./cost";
import { branchSchema } from "./outgoing";

const title = filledText.max(300);
const model = z.string().min(1).max(300);
const reasoning = z.enum(["shown", "hidden"]);

export const sessionSchema = z.object({
  id: idSchema,
  title: z.string().nullable(),
  mode: modeSchema,
  model: z.string().nullable().describe("Null follows the server's default."),
  reasoning,
  effort: effortSchema.nullable(),
  shared: z.boolean(),
  instructions: z.string().nullable(),
  workspace_id: idSchema.nullable(),
  branch: z.string().nullable().describe("What its clone starts from. Null is the default branch."),
  owner: personSchema,
  status: z.enum(["idle", "running", "waiting"]),
  created_at: timeSchema,
  updated_at: timeSchema,
});
export type Session = z.infer<typeof sessionSchema>;

export const sessionDetailSchema = sessionSchema.extend({
  ...spendingSchema.shape,
  usage: usageSchema,
  messages: z.array(
    z.object({ id: idSchema, role: z.enum(["user", "assistant"]), content: z.string(), created_at: timeSchema }),
  ),
});
export type SessionDetail = z.infer<typeof sessionDetailSchema>;

export const newSessionBody = z.object({
  title: title.nullish(),
  instructions: instructionsSchema.optional(),
  workspace_id: z.string().nullish(),
  branch: branchSchema.nullish(),
  mode: modeSchema.default("default"),
  model: model.nullish(),
});
export type NewSession = z.infer<typeof newSessionBody>;

export const sessionChangesBody = z
  .object({
    title,
    mode: modeSchema,
    model,
    reasoning,
    effort: effortSchema.nullable(),
    shared: z.boolean(),
    instructions: instructionsSchema,
  })
  .partial();
export type SessionChanges = z.infer<typeof sessionChangesBody>;

export const sessionsQuery = pageQuery.extend({
  q: z.string().max(500).optional().describe('Words, and "phrases in quotes". Each must be in the title or a message.'),
  workspace_id: idSchema.optional(),
  order: z.enum(["created", "activity"]).default("created"),
  shared: z.stringbool().default(false).describe("List what others shared with the team instead."),
});
export type SessionsQuery = z.infer<typeof sessionsQuery>;

export const runStatusSchema = z.enum(["running", "waiting", "completed", "failed", "stopped"]);
export type RunStatus = z.infer<typeof runStatusSchema>;

export const runSchema = z.object({
  id: idSchema,
  session_id: idSchema,
  status: runStatusSchema,
  queued: z.boolean().describe("It waits for one of its owner's other runs to end."),
  usage: usageSchema,
  created_at: timeSchema,
});
export type Run = z.infer<typeof runSchema>;

export const newRunBody = z
  .object({
    input: z.string().describe("It may be empty when there are attachments."),
    attachments: z.array(z.string()).max(50).default([]),
    model: model.nullish(),
    interactive: z.boolean().default(true),
  })
  .superRefine(({ input, attachments }, context) => {
    if (attachments.length > 0 && !input.trim()) return;
    for (const { message } of filledText.safeParse(input).error?.issues ?? []) {
      context.addIssue({ code: "custom", path: ["input"], message });
    }
  });
export type NewRun = z.infer<typeof newRunBody>;

export const inputBody = z.object({ input: filledText });

export const undoBody = z.object({
  restore_files: z.boolean().default(false),
  run_id: idSchema
    .toLowerCase()
    .optional()
    .describe("The turn that is meant. If it is no longer the last, the answer is 409."),
});
export type UndoBody = z.infer<typeof undoBody>;

export const retryBody = undoBody.extend({
  input: filledText.optional().describe("Replaces the message that began the turn."),
  keep_steering: z.boolean().default(true).describe("Adds the turn's steering to the message."),
});
export type RetryBody = z.infer<typeof retryBody>;

export const forkBody = z.object({
  run_id: idSchema.toLowerCase().nullish().describe("The last turn to take. Without it, all that have ended."),
});
export type ForkBody = z.infer<typeof forkBody>;

export const runStartedSchema = z.object({ run_id: idSchema, session_id: idSchema, status: runStatusSchema });
export type RunStarted = z.infer<typeof runStartedSchema>;

/** A command that runs in the background. Its id is also that of its output. */
export const jobSchema = z.object({ id: idSchema, command: z.string(), started_at: z.string(), stopping: z.boolean() });
export type Job = z.infer<typeof jobSchema>;
