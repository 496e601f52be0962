import * as z from "zod";
import { argumentsSchema, idSchema, nextCursorSchema, pageQuery, personSchema, timeSchema } from "./common";

const auditEntrySchema = z.object({
  seq: z.number(),
  id: idSchema,
  at: timeSchema,
  actor: personSchema.nullable(),
  action: z.string(),
  session_id: idSchema.nullable(),
  run_id: idSchema.nullable(),
  tool: z.string().nullable(),
  command: z.string().nullable(),
  arguments: argumentsSchema.nullable(),
  verdict: z.string().nullable(),
  details: z.record(z.string(), z.unknown()).nullable(),
  hash: z.string(),
});
export type AuditEntry = z.infer<typeof auditEntrySchema>;

const dayOrTime = z.union([z.iso.date(), timeSchema], {
  error: "must be a date such as 2030-01-31, or an ISO 8601 time",
});

export const auditFilters = z.object({
  q: z
    .string()
    .max(500)
    .optional()
    .describe("Text in the action, the tool, the command, the actor's name or the details"),
  action: z.string().max(100).optional().describe("An action such as `rule.created`, or its subject: `rule`"),
  user_id: idSchema.optional(),
  session_id: idSchema.optional(),
  run_id: idSchema.optional(),
  tool: z.string().max(200).optional(),
  verdict: z.string().max(100).optional(),
  since: dayOrTime.optional(),
  until: dayOrTime.optional().describe("A date includes all of that day, in UTC"),
});
export type AuditFilters = z.infer<typeof auditFilters>;

export const auditQuery = auditFilters.extend({
  limit: pageQuery.shape.limit,
  cursor: z
    .string()
    .regex(/^\d{0,15}$/, { error: "not one that this list gave out" })
    .optional(),
});
export type AuditQuery = z.infer<typeof auditQuery>;

export const auditPageSchema = z.object({ entries: z.array(auditEntrySchema), next_cursor: nextCursorSchema });
export type AuditPage = z.infer<typeof auditPageSchema>;

export const auditExportQuery = auditFilters.extend({ format: z.enum(["csv", "jsonl"]).default("jsonl") });
export type AuditExportQuery = z.infer<typeof auditExportQuery>;

export const auditVerifyQuery = z.object({
  head: z.hash("sha256").optional().describe("A head noted earlier, which must still be part of the chain"),
});
export type AuditVerifyQuery = z.infer<typeof auditVerifyQuery>;

export const auditCheckSchema = z.object({
  ok: z.boolean(),
  head: z.string().describe("The hash of the last entry that verified"),
  entries: z.number().describe("How many entries verified"),
  broken_at: z.number().nullable().describe("The `seq` of the first entry that is altered or missing"),
  problem: z.string().nullable(),
});
export type AuditCheck = z.infer<typeof auditCheckSchema>;
