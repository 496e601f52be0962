import * as z from "zod";
import { dollars, modeSchema } from "./common";

export const settingsSchema = z.object({
  approval_timeout_seconds: z.number().int().min(1).max(31_536_000, { error: "must be at most 365 days" }),
  request_hold_seconds: z.number().int().min(0).max(3600),
  output_compression: z.boolean(),
  allow_yolo: z.boolean(),
  default_mode: modeSchema.describe("What the pages start a session with. The API's own default stays `default`."),
  members_may_allow_hosts: z.boolean(),
  max_steps: z.number().int().min(1).max(100_000),
  max_active_runs_per_user: z.number().int().min(1).max(100_000),
  default_monthly_budget: dollars.nullable().describe("For each person who has no budget of their own."),
  team_instructions: z.string().max(50_000),
  default_model: z.string().max(300).nullable(),
  sandbox_read_only_paths: z.array(z.string().startsWith("/").max(4096)).max(100),
  undo_points: z.boolean(),
  retention_days: z.number().int().min(1).max(36_500).nullable(),
});
export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = {
  approval_timeout_seconds: 86_400,
  request_hold_seconds: 120,
  output_compression: true,
  allow_yolo: false,
  default_mode: "guarded",
  members_may_allow_hosts: false,
  max_steps: 200,
  max_active_runs_per_user: 8,
  default_monthly_budget: null,
  team_instructions: "",
  default_model: null,
  sandbox_read_only_paths: [],
  undo_points: true,
  retention_days: null,
};

/** Strict, so that a misspelt name is refused and not ignored. */
export const settingsChangesBody = z.strictObject(settingsSchema.shape).partial();
