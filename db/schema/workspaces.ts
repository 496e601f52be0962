import { boolean, index, primaryKey, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, primaryId, text } from "@/db/columns";
import { users } from "./accounts";
import { connections } from "./connections";

/** What admins offer, and the projects that anyone makes. */
export const workspaces = holdpoint.table(
  "workspaces",
  {
    id: primaryId(),
    name: text().notNull(),
    kind: text().$type<"directory" | "git" | "project">().notNull(),
    /** A real path on the server, or the address to clone. Empty for a project, whose folder moves with the home. */
    source: text().notNull(),
    /** Whoever made a project. */
    ownerId: uuid().references(() => users.id),
    instructions: text(),
    /** A command that runs before a session's first step. */
    setup: text(),
    /** `USER:PASSWORD` as it stood in the address, which is kept without it. */
    sealedLogin: text(),
    /** The repository is cloned and pushed through it. */
    connectionId: uuid().references(() => connections.id, { onDelete: "set null" }),
    /** Null admits everyone. */
    members: uuid().array(),
    readOnly: boolean().notNull().default(false),
    /** The row outlives its removal, so that its sessions do not quietly turn into private ones. */
    removed: boolean().notNull().default(false),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.createdAt, table.id)],
);

export const workspaceSecrets = holdpoint.table(
  "workspace_secrets",
  {
    workspaceId: uuid()
      .notNull()
      .references(() => workspaces.id, { onDelete: "cascade" }),
    name: text().notNull(),
    sealedValue: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.workspaceId, table.name] })],
);
