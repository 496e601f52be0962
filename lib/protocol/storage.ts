import * as z from "zod";
import { idSchema, personSchema } from "./common";

const bytes = z.number();

export const storageSchema = z.object({
  free_bytes: bytes,
  total_bytes: bytes,
  min_free_bytes: bytes.describe("With less free, new work is refused."),
  home_bytes: bytes.describe("All of HOLDPOINT_HOME, with the database if that is embedded."),
  database_bytes: bytes,
  people: z
    .array(personSchema.extend({ bytes }))
    .describe("Their sessions, uploads, projects and caches, largest first."),
  sessions: z.array(z.object({ id: idSchema, owner: personSchema, bytes })).describe("The largest."),
  workspaces: z
    .array(z.object({ id: idSchema, name: z.string(), bytes }))
    .describe("What Holdpoint keeps for each, apart from its sessions."),
});
export type Storage = z.infer<typeof storageSchema>;
