/**
 * Pure work whose time grows with a file or a list of rules. Only the thread imports this table, and it loads a job when
 * first asked, so a large parser costs the other processes nothing. A job may be async. Bytes cross as `Uint8Array`,
 * never as `Buffer`.
 */
export const JOBS = {
  diffOfBytes: async () => (await import("@/lib/text/diff/unified")).diffOfBytes,
  documentLines: async () => (await import("@/lib/files/document-text")).documentLines,
  encodingOf: async () => (await import("@/lib/text/decode")).encodingOf,
  filesOfPage: async () => (await import("@/lib/text/report")).filesOfPage,
  replaceInBytes: async () => (await import("@/lib/files/replace")).replaceInBytes,
  secretsInZip: async () => (await import("@/lib/files/secrets")).secretsInZip,
  unzipFiles: async () => (await import("@/lib/files/unzip")).unzipFiles,
  changesAmong: async () => (await import("@/lib/policy/trial")).changesAmong,
  explain: async () => (await import("@/lib/policy/trial")).explain,
  problemAmong: async () => (await import("@/lib/policy/trial")).problemAmong,
  readRuleFile: async () => (await import("@/lib/policy/rule-file/read")).readRuleFile,
};

export type JobName = keyof typeof JOBS;
export type Job<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;

export interface Request {
  name: JobName;
  args: unknown[];
}

/** `refusal` is the message of a `PlainError`, whose class would not survive the trip. */
export type Answer = { result: unknown } | { refusal: string } | { fault: unknown };
