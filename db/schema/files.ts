import { bigint, boolean, index, primaryKey, uuid } from "drizzle-orm/pg-core";
import { createdAt, holdpoint, json, primaryId, text } from "@/db/columns";
import { users } from "./accounts";
import { sessions } from "./sessions";

const sessionId = () =>
  uuid()
    .notNull()
    .references(() => sessions.id, { onDelete: "cascade" });

export const artifacts = holdpoint.table(
  "artifacts",
  {
    id: primaryId(),
    /** Orders versions that were attached within one millisecond. */
    position: bigint({ mode: "number" }).notNull().generatedAlwaysAsIdentity(),
    sessionId: sessionId(),
    path: text().notNull(),
    /** With links followed, so that a later deny rule covers the file under either name. */
    realPath: text().notNull(),
    filename: text().notNull(),
    contentType: text().notNull(),
    byteSize: bigint({ mode: "number" }).notNull(),
    sha256: text().notNull(),
    maskedSecrets: json<string[]>().notNull().default([]),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.sessionId, table.position)],
);

export const uploads = holdpoint.table("uploads", {
  id: primaryId(),
  userId: uuid()
    .notNull()
    .references(() => users.id),
  filename: text().notNull(),
  byteSize: bigint({ mode: "number" }).notNull(),
  sha256: text().notNull(),
  /** It was posted to a schedule's trigger address, by nobody known. */
  fromTrigger: boolean().notNull().default(false),
  /** Once attached, an upload lasts as long as a session that has it. */
  wasAttached: boolean().notNull().default(false),
  createdAt: createdAt(),
});

/** The key reserves a name in a folder that several sessions may share. */
export const attachments = holdpoint.table(
  "attachments",
  {
    workspaceRoot: text().notNull(),
    path: text().notNull(),
    sessionId: sessionId(),
    uploadId: uuid()
      .notNull()
      .references(() => uploads.id, { onDelete: "cascade" }),
  },
  (table) => [
    primaryKey({ name: "attachments_pkey", columns: [table.workspaceRoot, table.path] }),
    index().on(table.sessionId),
    index().on(table.uploadId),
  ],
);
