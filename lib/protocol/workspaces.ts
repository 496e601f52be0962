import * as z from "zod";
import { idSchema, instructionsSchema, nextCursorSchema, personSchema, timeSchema, withoutNul } from "./common";

export const MIN_SECRET_LENGTH = 6;
export const MAX_SECRETS = 50;
export const MAX_SETUP_LENGTH = 10_000;

const name = z.string().trim().min(1, { error: "must not be empty" }).max(100);
const location = withoutNul.trim().min(1, { error: "must not be empty" }).max(4096);
export const membersSchema = z
  .array(idSchema)
  .max(10_000)
  .nullable()
  .describe("Who may use it, besides admins or, in a project, its owner. Null is everyone.");

/** The shell or the sandbox sets these itself. */
const RESERVED_NAME = /^(PATH|HOME|TMPDIR|IFS|REPLY|BASH_ENV|LANG|TERM|(https?|no)_proxy|GIT_CONFIG_\w+|__proto__)$/i;

export function problemOfVariableName(name: string): string | null {
  if (!/^[A-Za-z_]\w{0,99}$/.test(name)) return "a name has letters, digits and underscores, and no digit first";
  return RESERVED_NAME.test(name) ? "the sandbox sets this variable itself" : null;
}

const secretValue = withoutNul
  .min(MIN_SECRET_LENGTH, {
    error: `must have ${MIN_SECRET_LENGTH} characters or more, or masking it would garble other text`,
  })
  .max(16_384);

const secrets = z
  .record(z.string(), secretValue.nullable())
  .superRefine((given, context) => {
    for (const key of Object.keys(given)) {
      const message = problemOfVariableName(key);
      if (message) context.addIssue({ code: "custom", path: [key.slice(0, 100)], message });
    }
  })
  .describe("Variable names with their values. Null removes one; those not named stay.");

const connectionId = idSchema
  .nullable()
  .describe("The http connection through which a repository is cloned and pushed.");
// A form sends CRLF, which the shell would take as part of each line's last word.
const setup = withoutNul
  .max(MAX_SETUP_LENGTH)
  .overwrite((command) => command.replaceAll("\r\n", "\n").trim())
  .nullable()
  .describe("A command that runs before a session's first step.");
const workspaceFields = z
  .object({
    name,
    members: membersSchema,
    read_only: z.boolean(),
    secrets,
    connection_id: connectionId,
    instructions: instructionsSchema.describe("The model reads them in each of its sessions."),
    setup,
    strict: z
      .boolean()
      .describe("Refuses a name that is taken, and whatever would get a `warning`. Otherwise such a name is numbered."),
  })
  .partial();
const someMembers = z
  .array(idSchema.toLowerCase())
  .max(10_000)
  .optional()
  .describe("Leaves the other members as they are.");

export const workspaceChangesSchema = workspaceFields.extend({ add_members: someMembers, remove_members: someMembers });
export type WorkspaceChanges = z.infer<typeof workspaceChangesSchema>;

export const newWorkspaceSchema = workspaceFields
  .extend({
    name,
    path: location.optional().describe("A directory on the server, shared by its sessions."),
    git_url: location.optional().describe("A repository, cloned for each session."),
    project: z.boolean().optional().describe("A folder that Holdpoint keeps. Without members, only you can use it."),
    session_id: idSchema
      .toLowerCase()
      .optional()
      .describe("A session of yours whose private folder becomes the project."),
  })
  .refine(({ path, git_url, project }) => [path, git_url, project].filter(Boolean).length === 1, {
    error: "Give either path or git_url, or project: true.",
  })
  .refine(({ project, session_id }) => project || !session_id, {
    path: ["session_id"],
    error: "only a project can be made from a session",
  });
export type NewWorkspace = z.infer<typeof newWorkspaceSchema>;

export const workspaceSchema = z.object({
  id: idSchema,
  name: z.string(),
  kind: z.enum(["directory", "git"]),
  project: z.literal(true).optional().describe("Set on a directory that is a project."),
  owner: personSchema.optional().describe("Whoever made the project."),
  can_change: z.boolean().optional().describe("Whether you may change, share or delete the project."),
  read_only: z.boolean(),
  created_at: timeSchema,
  path: z.string().optional().describe("Shown to admins."),
  git_url: z.string().optional().describe("Shown to admins, without any password."),
  connection_id: connectionId.optional(),
  members: membersSchema.optional(),
  instructions: z.string().nullish(),
  setup: setup.optional(),
  warning: z.string().optional().describe("Shown to admins, if it opens another workspace's files to more people."),
  secret_names: z.array(z.string()).optional().describe("Shown to admins. Values are never shown."),
});
export type WorkspaceInfo = z.infer<typeof workspaceSchema>;

export const workspaceListSchema = z.object({ workspaces: z.array(workspaceSchema), next_cursor: nextCursorSchema });
export type WorkspaceList = z.infer<typeof workspaceListSchema>;
