import * as z from "zod";
import { approvalRequestSchema, questionRequestSchema, responseSchema, rulingSchema } from "./approvals";
import { argumentsSchema, callStatusSchema, idSchema as id, modeSchema, personSchema, usageSchema } from "./common";
import { spendingSchema } from "./cost";
import { effectsSchema } from "./effects";
import { ruleSummarySchema } from "./rules";

const text = z.string();

export type CallStatus = z.infer<typeof callStatusSchema>;

export const todoSchema = z.object({
  content: z.string().min(1),
  status: z.enum(["pending", "in_progress", "completed", "cancelled"]),
});
export type Todo = z.infer<typeof todoSchema>;

/** What people see of a result, beyond the text that the model reads. */
const callDetailsSchema = z.object({
  exit_code: z.number().nullish(),
  diff: text.optional(),
  effects: effectsSchema.optional().describe("What a staged command changed, once that has landed."),
  output_id: id.optional().describe("The whole output is at /v1/sessions/ID/outputs/OUTPUT_ID."),
  outcome_unknown: z.boolean().optional().describe("A write left for a connection, and may have taken effect."),
  url: text.optional().describe("Of a pull request that was opened."),
  todos: z.array(todoSchema).optional(),
  refusal: z
    .object({
      reason: text,
      rule: ruleSummarySchema.nullable(),
      changes: text.optional().describe("What a staged call would have changed."),
    })
    .optional()
    .describe("Why a call was denied without asking anyone, in words for a person."),
  printed: text.optional().describe("What a staged command printed, where its changes were discarded."),
});
export type CallDetails = z.infer<typeof callDetailsSchema>;

export const artifactSchema = z.object({
  id,
  path: text,
  filename: text,
  content_type: text,
  byte_size: z.number(),
  sha256: text,
  url: text,
  masked_secrets: z.array(text).optional().describe("The workspace secrets that were masked in this copy."),
});
export type Artifact = z.infer<typeof artifactSchema>;

const attachmentSchema = z.object({
  id,
  filename: text,
  size: z.number(),
  path: text,
  from_trigger: z.literal(true).optional().describe("It was posted to a schedule's trigger address."),
});
export type Attachment = z.infer<typeof attachmentSchema>;

const delta = z.object({ message_id: id, text });
const job = z.object({ job_id: id, type: text });
const handOver = z.object({ reason: z.literal("external") });
const ending = z.object({ usage: usageSchema });

export const eventSchemas = {
  "run.started": z.object({
    input: text,
    model: text,
    mode: modeSchema,
    attachments: z.array(attachmentSchema),
    purpose: z.enum(["turn", "compaction"]).describe("A compaction asked for by hand is a run with no input."),
  }),
  "run.queued": z.object({ limit: z.number() }),
  "run.dequeued": z.object({}),
  "message.delta": delta,
  "reasoning.delta": delta,
  "reasoning.completed": delta,
  "message.completed": delta.extend({ interrupted: z.boolean() }),
  "usage.updated": z.object({ usage: usageSchema, context_tokens: z.number(), context_window: z.number() }),
  "cost.updated": spendingSchema,
  "tool.started": z.object({
    call_id: id,
    name: text,
    arguments: argumentsSchema,
    allowed_by: z.object({ reason: text, rule: ruleSummarySchema.nullable() }),
  }),
  "tool.progress": z.object({ call_id: id, name: text, chunk: text }),
  "tool.completed": z.object({
    call_id: id,
    name: text,
    status: callStatusSchema,
    output: text,
    duration_ms: z.number(),
    arguments: argumentsSchema.optional().describe("Present when the call never started."),
    details: callDetailsSchema,
  }),
  "approval.required": approvalRequestSchema,
  "approval.agreed": z.object({ approval_id: id, agreed: z.array(personSchema) }),
  "approval.reviewers": z.object({
    approval_id: id,
    agreed: z.array(personSchema),
    waiting_for: z.array(personSchema),
  }),
  "approval.decided": z.object({ approval_id: id, ...rulingSchema.shape }),
  "approval.expired": z.object({ approval_id: id }),
  "approval.cancelled": z.object({ approval_id: id }),
  "clarify.required": questionRequestSchema,
  "clarify.answered": z.object({ clarify_id: id, response: responseSchema }),
  "artifact.created": artifactSchema,
  "input.queued": z.object({ input_id: id, text }),
  "input.injected": z.object({ input_id: id, text }),
  "session.updated": z.object({ changes: z.record(text, z.object({ from: z.unknown(), to: z.unknown() })) }),
  "compaction.started": z.object({}),
  "compaction.finished": z.object({ tokens_before: z.number(), tokens_after: z.number() }),
  "job.enqueued": job.extend({ command: text.optional() }),
  "job.started": job,
  "job.finished": job.extend({ status: text, exit_code: z.number().nullish() }),
  "task.event": z.object({
    task_id: id.describe("The `task` call."),
    type: text,
    data: z.record(text, z.unknown()).describe("The payload of an event of that type, in the subagent's own run."),
  }),
  "files.changed": z.object({
    count: z.number(),
    not_kept: z.number().optional().describe("How many more it changed that cannot be restored."),
  }),
  "turn.removed": z.object({ removed_run_id: id }),
  notice: z.object({ level: z.enum(["info", "success", "warning", "error"]), text }),
  "run.interrupted": handOver,
  "run.resumed": handOver,
  "run.completed": ending.extend({ output: text }),
  "run.failed": ending.extend({ error: text, code: text }),
  "run.stopped": ending.extend({ reason: z.enum(["user", "external"]), stopped_by: personSchema.nullable() }),
};

export type EventType = keyof typeof eventSchemas;
export type EventPayload<T extends EventType> = z.infer<(typeof eventSchemas)[T]>;

/** One frame of a stream. */
export type SessionEvent = {
  [T in EventType]: { id: number; type: T; data: EventPayload<T> & { at: string; run_id: string | null } };
}[EventType];

export function endsRun(type: EventType): boolean {
  return type === "run.completed" || type === "run.failed" || type === "run.stopped";
}
