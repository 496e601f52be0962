import { index, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, primaryId, text } from "@/db/columns";
import { users } from "./accounts";
import { workspaces } from "./workspaces";

export const memories = holdpoint.table(
  "memories",
  {
    id: primaryId(),
    /** Whose it is, or for a project's, who last wrote it. */
    userId: uuid()
      .notNull()
      .references(() => users.id),
    /** The project that it belongs to. Null for a personal one. */
    workspaceId: uuid().references(() => workspaces.id, { onDelete: "cascade" }),
    text: text().notNull(),
    createdAt: createdAt(),
    updatedAt: createdAt(),
  },
  (table) => [index().on(table.userId), index().on(table.workspaceId)],
);
