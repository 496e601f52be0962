import * as z from "zod";
import { dollars, filledText, idSchema, modeSchema, nextCursorSchema, timeSchema } from "./common";
import { runStatusSchema } from "./sessions";

export const SCHEDULE_LIMITS = {
  perPerson: 100,
  failuresRunning: 5,
  triggerBytes: 1024 * 1024,
  triggersAMinute: 10,
  historyDays: 90,
} as const;

const fields = {
  name: filledText.max(100),
  input: filledText.max(100_000),
  cron: z
    .string()
    .trim()
    .max(200)
    .nullable()
    .describe("Five fields. With none, it runs only by hand or by its trigger address."),
  timezone: z.string().max(100).describe("An IANA name, such as Europe/Berlin."),
  workspace_id: z.string().nullable(),
  mode: modeSchema,
  model: z.string().min(1).max(300).nullable(),
  budget: dollars.nullable().describe("What one run may cost, in dollars."),
  enabled: z.boolean(),
};

export const newScheduleBody = z.object({
  ...fields,
  cron: fields.cron.default(null),
  workspace_id: fields.workspace_id.default(null),
  mode: fields.mode.default("default"),
  model: fields.model.default(null),
  budget: fields.budget.default(null),
  enabled: fields.enabled.default(true),
});
export type NewSchedule = z.infer<typeof newScheduleBody>;

export const scheduleChangesBody = z.strictObject(fields).partial();
export type ScheduleChanges = z.infer<typeof scheduleChangesBody>;

export const timingQuery = z.object({ cron: z.string().trim().max(200), timezone: fields.timezone });
export type Timing = z.infer<typeof timingQuery>;

export const timesSchema = z.object({
  description: z.string().nullable().describe("The expression in words."),
  next_times: z.array(timeSchema).describe("The next three. Empty while it is off, or has no expression."),
});
export type Times = z.infer<typeof timesSchema>;

export const firingSchema = z.object({
  id: idSchema,
  cause: z.enum(["schedule", "manual", "trigger"]),
  status: z.enum([...runStatusSchema.options, "skipped"]),
  reason: z.string().nullable().describe("Why it was skipped, or failed."),
  session_id: idSchema.nullable().describe("Null if none was started, or it has been deleted."),
  run_id: idSchema.nullable(),
  due_at: timeSchema.nullable().describe("Earlier than `created_at` if it was caught up after downtime."),
  created_at: timeSchema,
});
export type Firing = z.infer<typeof firingSchema>;

export const firingListSchema = z.object({ firings: z.array(firingSchema), next_cursor: nextCursorSchema });
export type FiringList = z.infer<typeof firingListSchema>;

export const scheduleSchema = z.object({
  id: idSchema,
  ...fields,
  ...timesSchema.shape,
  paused_reason: z.string().nullable().describe("Set when Holdpoint turned it off. Turning it on clears this."),
  has_trigger: z.boolean(),
  last_firing: firingSchema.nullable(),
  created_at: timeSchema,
});
export type Schedule = z.infer<typeof scheduleSchema>;

export const scheduleListSchema = z.object({ schedules: z.array(scheduleSchema), next_cursor: nextCursorSchema });
export type ScheduleList = z.infer<typeof scheduleListSchema>;

export const triggerSchema = z.object({ url: z.string().describe("Shown once. Whoever has it can start a run.") });
export type Trigger = z.infer<typeof triggerSchema>;
