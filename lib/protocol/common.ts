import * as z from "zod";

const MIB = 1024 * 1024;

export const LIMITS = {
  jsonBodyBytes: 2 * MIB,
  uploadBytes: 100 * MIB,
  artifactBytes: 1024 * MIB,
  commandBytes: 256 * 1024,
  requestBodyBytes: 256 * MIB,
  storedOutputBytes: 100 * MIB,
} as const;

export const idSchema = z.guid();
export const timeSchema = z.iso.datetime({ offset: true });

export const roleSchema = z.enum(["member", "approver", "admin"]);
export type Role = z.infer<typeof roleSchema>;

export const modeSchema = z.enum(["default", "plan", "auto", "yolo", "guarded"]);
export type Mode = z.infer<typeof modeSchema>;

export const effortSchema = z.enum(["none", "minimal", "low", "medium", "high", "xhigh"]);
export type Effort = z.infer<typeof effortSchema>;

export const personSchema = z.object({ id: idSchema, name: z.string() });
export type Person = z.infer<typeof personSchema>;

/** Who asks. Every service function takes one first. */
export interface Actor extends Person {
  email: string;
  role: Role;
  /** When the token that they came with expires. */
  until?: Date;
}

export function personOf({ id, name }: Person): Person {
  return { id, name };
}

export const dollars = z.number().min(0).max(1_000_000_000);

export const usageSchema = z.object({
  input_tokens: z.number(),
  output_tokens: z.number(),
  total_tokens: z.number(),
  cached_input_tokens: z.number().optional().describe("Of the input, those read from a prompt cache. Absent if none."),
  cache_write_tokens: z.number().optional().describe("Of the input, those written to a prompt cache. Absent if none."),
});
export type Usage = z.infer<typeof usageSchema>;

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().max(200).optional(),
});
export type PageQuery = z.infer<typeof pageQuery>;

export const nextCursorSchema = z.string().nullable();

export const callStatusSchema = z.enum(["ok", "error", "denied", "cancelled", "interrupted"]);

export const argumentsSchema = z.record(z.string(), z.unknown());
export type CallArguments = z.infer<typeof argumentsSchema>;

/** Text with something in it, kept exactly as typed. */
export const filledText = z.string().regex(/\S/, { error: "must not be empty" });

export const MAX_INSTRUCTIONS = 50_000;
export const instructionsSchema = z.string().max(MAX_INSTRUCTIONS).nullable();

/** For text that becomes a path, an argument or a variable. */
export const withoutNul = z
  .string()
  .refine((value) => !value.includes("\0"), { error: "must not hold a NUL character" });

/** Next drops a route handler's Content-Length. The handler repeats it here, and the server around Next puts it back. */
export const LENGTH_HEADER = "x-holdpoint-content-length";
