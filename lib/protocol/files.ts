import * as z from "zod";
import { idSchema, nextCursorSchema, timeSchema } from "./common";
import { artifactSchema } from "./events";

export const uploadSchema = z.object({ id: idSchema, filename: z.string(), size: z.number() });
export type Upload = z.infer<typeof uploadSchema>;

export const artifactListSchema = z.object({ artifacts: z.array(artifactSchema), next_cursor: nextCursorSchema });
export type ArtifactList = z.infer<typeof artifactListSchema>;

/** The versions of one artifact share this. */
export function lineageOf({ path, filename }: { path: string; filename: string }): string {
  return `${path}/${filename}`;
}

export const secretsQuery = z.object({
  with_secrets: z.stringbool().default(false).describe("For the session's owner: leaves the workspace's secrets in."),
});

/** Names the workspace secrets that a file holds, whether it is sent masked or with them. */
export const SECRETS_HEADER = "x-holdpoint-secrets";

export function describeSecrets(names: string[]): string {
  return `the workspace ${names.length === 1 ? "secret" : "secrets"} ${names.join(", ")}`;
}

export const patchSummarySchema = z.object({
  files: z.array(z.string()),
  left_out: z.array(z.object({ path: z.string(), reason: z.string() })),
  secrets: z.array(z.string()).describe("The workspace secrets that it carries all the same."),
});
export type PatchSummary = z.infer<typeof patchSummarySchema>;

export const downloadQuery = secretsQuery.extend({
  inline: z.stringbool().default(false).describe("Show an image, PDF or HTML file in the browser, not save it."),
});
export type DownloadQuery = z.infer<typeof downloadQuery>;

export const pathQuery = z.object({
  path: z.string({ error: "is required" }).min(1, { error: "is required" }).max(4096, { error: "is too long" }),
});

export const projectFileQuery = pathQuery.extend({ inline: downloadQuery.shape.inline });
export type ProjectFileQuery = z.infer<typeof projectFileQuery>;

export const fileByPathQuery = downloadQuery.extend({
  ...pathQuery.shape,
  session_id: z.string().optional().describe("Gives the file as it now is in this session's workspace."),
});
export type FileByPathQuery = z.infer<typeof fileByPathQuery>;

export const folderQuery = z.object({ path: z.string().max(4096).default("") });

export const projectUploadQuery = folderQuery.extend({
  replace: z.stringbool().default(false).describe("Without it, the answer is 409 if another file has the name."),
});
export type ProjectUploadQuery = z.infer<typeof projectUploadQuery>;

export const projectUploadSchema = z.object({ path: z.string(), size: z.number() });
export type ProjectUpload = z.infer<typeof projectUploadSchema>;

const folderEntrySchema = z.object({
  name: z.string(),
  path: z.string(),
  kind: z.enum(["folder", "file", "link"]),
  size: z.number(),
  modified_at: timeSchema,
});
export type FolderEntry = z.infer<typeof folderEntrySchema>;

export const folderListingSchema = z.object({
  workspace_kind: z.enum(["private", "directory", "git"]),
  entries: z.array(folderEntrySchema),
  omitted: z.number().describe("How many entries of a very large folder are not listed."),
});
export type FolderListing = z.infer<typeof folderListingSchema>;

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return bytes === 1 ? "1 byte" : `${bytes} bytes`;
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 4);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${"KMGT"[power - 1]}B`;
}

/** In lower case and without its dot; empty when the name has none. */
export function extensionOf(filename: string): string {
  return /[^/]\.([^./]+)$/.exec(filename)?.[1]?.toLowerCase() ?? "";
}
