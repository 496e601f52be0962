import * as z from "zod";
import { filledText, idSchema, timeSchema, withoutNul } from "./common";

export const SKILL_FILE = "SKILL.md";

export const SKILL_LIMITS = {
  nameChars: 64,
  descriptionChars: 1024,
  frontMatterChars: 16_000,
  sourceBytes: 128 * 1024,
  files: 500,
  bytes: 20 * 1024 * 1024,
  /** In one library or workspace. */
  skills: 100,
} as const;

const required = { error: "is required, as text" };

/** As the Agent Skills specification has it. Scripts with no letter case count as lower case. */
export const skillNameSchema = z
  .string(required)
  .trim()
  .normalize()
  .max(SKILL_LIMITS.nameChars, { error: `can have at most ${SKILL_LIMITS.nameChars} characters`, abort: true })
  .regex(/^[\p{Ll}\p{Lo}\p{Lm}\p{M}\p{Nd}]+(-[\p{Ll}\p{Lo}\p{Lm}\p{M}\p{Nd}]+)*$/u, {
    error: "must be lower-case letters and digits, with single hyphens between them",
  });

export const skillDescriptionSchema = z
  .string(required)
  .trim()
  .min(1, { error: "must not be empty" })
  .refine((text) => [...text].length <= SKILL_LIMITS.descriptionChars, {
    error: `can have at most ${SKILL_LIMITS.descriptionChars} characters`,
  });

const librarySchema = z.enum(["user", "team"]);
export type SkillLibrary = z.infer<typeof librarySchema>;

const skillSchema = z.object({
  id: idSchema.nullable().describe("Null for a workspace's skill"),
  name: z.string(),
  description: z.string(),
  scope: z.enum(["workspace", ...librarySchema.options]),
  path: z.string().nullable().describe("Its folder, for a workspace's skill"),
});
export type Skill = z.infer<typeof skillSchema>;

const skippedSkillSchema = z.object({ path: z.string(), reason: z.string() });
export type SkippedSkill = z.infer<typeof skippedSkillSchema>;

export const skillListSchema = z.object({ skills: z.array(skillSchema), skipped: z.array(skippedSkillSchema) });
export type SkillList = z.infer<typeof skillListSchema>;

export const skillsQuery = z.object({
  session_id: idSchema.optional().describe("List what this session of yours can use, with its workspace's skills"),
  workspace_id: idSchema.optional().describe("List what a new session there could use"),
});
export type SkillsQuery = z.infer<typeof skillsQuery>;

export const skillDetailSchema = skillSchema.extend({
  id: idSchema,
  instructions: z.string(),
  files: z.array(z.object({ path: z.string(), size: z.number() })),
  updated_at: timeSchema,
});
export type SkillDetail = z.infer<typeof skillDetailSchema>;

const fields = z.object({
  name: skillNameSchema,
  description: skillDescriptionSchema.pipe(withoutNul).describe("What it does and when to use it"),
  instructions: filledText.pipe(withoutNul).describe("The Markdown below the front matter"),
});
export type SkillFields = z.infer<typeof fields>;

export const newSkillSchema = fields.extend({ scope: librarySchema.default("user") });
export type NewSkill = z.infer<typeof newSkillSchema>;

export const skillChangesSchema = fields.partial();
export type SkillChanges = z.infer<typeof skillChangesSchema>;

export const skillUploadQuery = z.object({
  scope: librarySchema.default("user"),
  replace: z.stringbool().default(false).describe("Replace the library's skill of the same name"),
});
export type SkillUploadQuery = z.infer<typeof skillUploadQuery>;
