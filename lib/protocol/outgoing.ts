import * as z from "zod";
import { withoutNul } from "./common";

/** The arguments of a `request` call: an HTTP request that a command sent to a connection. */
export const requestArgumentsSchema = z.object({
  connection: z.string(),
  method: z.string(),
  url: z.string().describe("The whole address. The tester also takes a path below the connection's."),
  body: z.string().nullish().describe("As text. It is empty when the body is not text."),
  body_bytes: z.number().optional().describe("Present when `body` is not the whole body."),
  overrides: z.array(z.string()).optional().describe("Other methods that a header or a _method field names."),
  upgrade: z.string().optional().describe("The protocol that it asks to switch to."),
});
export type RequestArguments = z.infer<typeof requestArgumentsSchema>;

const pushedRefSchema = z.object({
  ref: z.string(),
  change: z.enum(["create", "fast_forward", "force", "delete", "unproven"]),
  from: z.string().optional(),
  to: z.string().optional(),
  commits: z.array(z.object({ id: z.string(), author: z.string(), subject: z.string() })).optional(),
  commit_count: z.number().optional(),
  files: z
    .array(z.object({ path: z.string(), added: z.number().nullable(), removed: z.number().nullable() }))
    .optional()
    .describe("The counts are null for a binary file."),
  diffstat: z.string().optional().describe("Absent when the commit that it builds on is not at hand."),
  secrets: z.array(z.string()).optional().describe("The workspace secrets in the commits that the push sends."),
});
export type PushedRef = z.infer<typeof pushedRefSchema>;

/** The arguments of a `push` call. */
export const pushArgumentsSchema = z.object({
  connection: z.string(),
  repository: z.string().describe("Its address."),
  refs: z.array(pushedRefSchema).min(1),
  options: z.array(z.string()).optional().describe("Given with git push -o."),
});
export type PushArguments = z.infer<typeof pushArgumentsSchema>;

/** What git refuses in a branch's name, and what it would take for something other than a branch. */
const NOT_A_BRANCH = /[\p{Cc}\s~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[./]$|^([-+/]|refs\/|HEAD$|@$)/u;

export const branchSchema = z
  .string()
  .trim()
  .min(1, { error: "must not be empty" })
  .max(200)
  .refine((name) => name.isWellFormed() && !NOT_A_BRANCH.test(name), { error: "is not a branch's name" });

/** Where a session's commits go while it has named and pushed no branch. */
export function ownBranchOf(sessionId: string): string {
  return `agent/${sessionId.slice(0, 8)}`;
}

export const pullRequestBody = z.object({
  title: withoutNul.trim().min(1, { error: "must not be empty" }).max(250),
  body: withoutNul.max(60_000).default("").describe("What changed and why, in Markdown."),
  branch: branchSchema
    .nullish()
    .describe(
      "Where the commits go. By default the new branch that this session last pushed, or else one under agent/.",
    ),
});
export type PullRequestArguments = z.infer<typeof pullRequestBody>;

/** What a `pull_request` call would push, as found just before it asks. */
export const proposedSchema = z.object({
  repository: z.string().nullable().describe("Null for a repository on the server."),
  base: z.string().nullable().describe("The branch to merge into. Null where the branch is only pushed."),
  pushed: pushedRefSchema,
  uncommitted: z.number().describe("How many changed files are left out."),
});
export type Proposed = z.infer<typeof proposedSchema>;

/** What a card shows of a stored request, beyond its arguments. */
export const sentBySchema = z.object({
  command: z.string(),
  headers: z.record(z.string(), z.string()).describe("Those that the command chose, without any credential."),
});
export type SentBy = z.infer<typeof sentBySchema>;

/** A branch by its short name, and any other ref in full. */
export function branchOf(ref: string): string {
  return ref.replace(/^refs\/heads\/(?!refs\/)/, "");
}

const MARKS: Partial<Record<PushedRef["change"], string>> = {
  force: " (forced)",
  unproven: " (may be forced)",
  delete: " (deletion)",
};

/** One line for a request or a push; null for any other call. */
export function describeOutgoing(tool: string, args: unknown): string | null {
  const request = tool === "request" && requestArgumentsSchema.safeParse(args).data;
  if (request) return `${request.method} ${request.url}`;
  const push = tool === "push" && pushArgumentsSchema.safeParse(args).data;
  if (!push) return null;
  return `${push.refs.map(({ ref, change }) => branchOf(ref) + (MARKS[change] ?? "")).join(", ")} to ${push.repository}`;
}

/** The call that a rule's example or the tester means by `DELETE billing/invoices/7` or `github:main`. */
export function outgoingArgumentsOf(tool: "request" | "push", text: string): RequestArguments | PushArguments {
  if (tool === "request") {
    const [, method = "", connection = "", url = ""] = /^(\S*)\s*([^/]*)(.*)$/s.exec(text.trim()) ?? [];
    return { connection, method: method.toUpperCase(), url: url || "/" };
  }
  const [, forced, connection = "", branch = ""] = /^(\+?)(?:([^:]*):)?(.*)$/s.exec(text.trim()) ?? [];
  const ref = branch.startsWith("refs/") ? branch : `refs/heads/${branch}`;
  return { connection, repository: "", refs: [{ ref, change: forced ? "force" : "fast_forward" }] };
}
