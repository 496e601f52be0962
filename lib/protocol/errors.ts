import * as z from "zod";
import { plainWords } from "./plain-words";

export const STATUS_OF_CODE = {
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  payload_too_large: 413,
  validation: 422,
  rate_limited: 429,
  internal_error: 500,
  upstream: 502,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof STATUS_OF_CODE;

export const errorSchema = z.object({
  code: z.enum(Object.keys(STATUS_OF_CODE) as [ErrorCode, ...ErrorCode[]]),
  message: z.string(),
  details: z.unknown().optional(),
});
export type ErrorBody = z.infer<typeof errorSchema>;

/** A refusal that the caller is meant to read. */
export class AppError extends Error {
  override name = "AppError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details?: unknown,
  ) {
    super(message);
  }
}

/** By name, because the web server's bundles each hold their own copy of the class. */
export function isAppError(error: unknown): error is AppError {
  return error instanceof Error && error.name === "AppError";
}

export function notFound(thing: string): AppError {
  return new AppError("not_found", `There is no such ${thing}.`);
}

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, 5)
    .map((issue) => (issue.path.length ? `${issue.path.join(".")}: ${issue.message}` : issue.message))
    .join("; ");
}

export function problemsIn(error: z.ZodError): Problem[] {
  return error.issues.slice(0, 20).map(({ path, message }) => ({ path: path.join("."), message }));
}

export function parseInput<S extends z.ZodType>(schema: S, input: unknown): z.output<S> {
  const parsed = schema.safeParse(input, { error: plainWords });
  if (parsed.success) return parsed.data;
  throw new AppError("validation", describeIssues(parsed.error), problemsIn(parsed.error));
}

const problemsSchema = z.array(z.object({ path: z.string(), message: z.string() })).min(1);
export type Problem = z.infer<typeof problemsSchema>[number];

/** The fields that a refusal blames: those in its details, or the one that its message starts with, as in "url: …". */
export function problemsOf(error: unknown): Problem[] {
  if (!isAppError(error) || error.code !== "validation") return [];
  const [, path, message] = /^([a-z][\w.]*): (.+)$/s.exec(error.message) ?? [];
  return problemsSchema.safeParse(error.details).data ?? (path && message ? [{ path, message }] : []);
}
