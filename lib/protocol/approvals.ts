import * as z from "zod";
import { argumentsSchema, callStatusSchema, filledText, idSchema, pageQuery, personSchema, timeSchema } from "./common";
import { effectsSchema } from "./effects";
import { sentBySchema } from "./outgoing";
import { ruleSummarySchema } from "./rules";

export const decisionSchema = z.enum([
  "once",
  "session",
  "always_command",
  "always_prefix",
  "deny",
  "deny_command",
  "deny_always",
]);
export type Decision = z.infer<typeof decisionSchema>;

export function isDenial(decision: Decision): boolean {
  return decision === "deny" || decision === "deny_command" || decision === "deny_always";
}

const scriptSchema = z.object({
  path: z.string(),
  text: z.string().nullable().describe("Null where it cannot be shown."),
  note: z.string().optional().describe("Why the text is missing, cut or may not be what runs."),
});
export type Script = z.infer<typeof scriptSchema>;

const useSchema = z.object({
  name: z.string(),
  kind: z.enum(["tcp", "secret"]),
  address: z.string().optional(),
  variables: z.array(z.string()).describe("Their names alone."),
});
export type Use = z.infer<typeof useSchema>;

const spansSchema = z.array(z.object({ start: z.number(), end: z.number() }));

export const approvalRequestSchema = z.object({
  approval_id: idSchema,
  call_id: idSchema,
  reply_id: idSchema.optional().describe("The model's reply that led to the call."),
  question: z.string(),
  tool: z.string(),
  command: z.string(),
  arguments: argumentsSchema,
  description: z.string(),
  hardline: z.literal(false),
  pattern_key: z.string().nullable(),
  suggested_prefix: z.string().nullable(),
  choices: z.array(decisionSchema),
  remembers: z.partialRecord(decisionSchema, z.array(ruleSummarySchema)),
  reviewers: z.number(),
  expires_at: timeSchema,
  diff: z.string().optional(),
  effects: effectsSchema.optional(),
  staged: z
    .literal(true)
    .optional()
    .describe("The call has run, and approving lands its changes without running it again."),
  output: z.string().optional().describe("What a staged command printed."),
  exit_code: z.number().nullish().describe("How a staged command ended."),
  sent_by: sentBySchema.optional().describe("For a request or a push that a command sent."),
  task: z.object({ id: idSchema, description: z.string() }).optional().describe("The subagent that made the call."),
  reason: z.string().describe("Why a person is asked."),
  scripts: z.array(scriptSchema).optional().describe("The files that a command runs."),
  uses: z.array(useSchema).optional().describe("What a command with `use` gets."),
  asked_again: z.literal(true).optional().describe("What an earlier approval of this call showed no longer holds."),
  rule: ruleSummarySchema.nullable(),
  admin_review: z.boolean().describe("Only an admin may review, because commands run without a sandbox."),
  highlights: spansSchema.describe("The parts of `command` at issue."),
  dangers: spansSchema.optional().describe("The parts of `command` that make it dangerous."),
  waiting_for: z
    .array(personSchema)
    .describe("Who could review when the approval was raised, or when a role last changed."),
});
export type ApprovalRequest = z.infer<typeof approvalRequestSchema>;

export const openApprovalSchema = approvalRequestSchema.extend({
  run_id: idSchema,
  session_id: idSchema,
  owner: personSchema,
  input: z.string().describe("The request that led to the call."),
  agreed: z.array(personSchema),
  created_at: timeSchema,
});
export type OpenApproval = z.infer<typeof openApprovalSchema>;

export const approvalsQuery = pageQuery.extend({ order: z.enum(["newest", "oldest"]).default("newest") });
export type ApprovalsQuery = z.infer<typeof approvalsQuery>;

export const rulingSchema = z.object({
  decision: decisionSchema,
  decided_by: idSchema.nullable().describe("Null when a change of rules or mode settled it."),
  decided_by_name: z.string().nullable(),
  comment: z.string().nullable(),
  arguments: argumentsSchema.optional().describe("Present when the person edited the call."),
});

const outcomeSchema = z.union([
  rulingSchema.extend({ status: z.literal("decided") }),
  z.object({ status: z.enum(["expired", "cancelled"]) }),
]);
export type ApprovalOutcome = z.infer<typeof outcomeSchema>;

export const approvalSchema = openApprovalSchema.extend({
  outcome: outcomeSchema.nullable().describe("Null while it waits."),
  closed_at: timeSchema.nullable(),
  call: z.object({
    status: z.enum(["pending", "running", ...callStatusSchema.options]),
    started: z.boolean(),
  }),
});
export type Approval = z.infer<typeof approvalSchema>;

export const decisionBody = z.object({
  decision: z.enum([...decisionSchema.options, "always"]),
  comment: z.string().max(10_000).nullish(),
  arguments: argumentsSchema.optional(),
  scope: z.enum(["user", "team"]).optional(),
});
export type DecisionBody = z.infer<typeof decisionBody>;

export const decisionResultSchema = z.object({
  approval_id: idSchema,
  decision: decisionSchema,
  status: z.enum(["decided", "pending"]),
});
export type DecisionResult = z.infer<typeof decisionResultSchema>;

export const questionRequestSchema = z.object({
  clarify_id: idSchema,
  call_id: idSchema,
  question: z.string(),
  options: z.array(z.string()),
  multiple: z.boolean(),
  expires_at: timeSchema,
});
export type QuestionRequest = z.infer<typeof questionRequestSchema>;

export const responseSchema = z.union([filledText.max(20_000), z.array(filledText.max(20_000)).min(1).max(50)]);
export type QuestionResponse = z.infer<typeof responseSchema>;

export const answerBody = z.object({ response: responseSchema });
export const answerResultSchema = z.object({ clarify_id: idSchema, accepted: z.literal(true) });
export type AnswerResult = z.infer<typeof answerResultSchema>;
