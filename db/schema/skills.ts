import { sql } from "drizzle-orm";
import { customType, integer, primaryKey, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, primaryId, text } from "@/db/columns";
import { users } from "./accounts";

const bytes = customType<{ data: Buffer }>({ dataType: () => "bytea" });

/** The personal and team libraries. A workspace's skills are its own files, and have no rows. */
export const skills = holdpoint.table(
  "skills",
  {
    id: primaryId(),
    /** Null for the team's. */
    userId: uuid().references(() => users.id),
    name: text().notNull(),
    description: text().notNull(),
    /** The whole of SKILL.md, from which the name and description are copied. */
    source: text().notNull(),
    createdAt: createdAt(),
    updatedAt: createdAt(),
  },
  (table) => [
    uniqueIndex().on(table.userId, table.name),
    uniqueIndex("skills_of_team").on(table.name).where(sql`user_id is null`),
  ],
);

/** All of a skill's files but SKILL.md. */
export const skillFiles = holdpoint.table(
  "skill_files",
  {
    skillId: uuid()
      .notNull()
      .references(() => skills.id, { onDelete: "cascade" }),
    path: text().notNull(),
    size: integer().notNull(),
    content: bytes().notNull(),
  },
  (table) => [primaryKey({ columns: [table.skillId, table.path] })],
);
