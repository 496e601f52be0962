import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { checkMigrationsAreKnown } from "@/db/migrate";
import { PlainError } from "@/lib/base/plain-error";

const name = z.string().regex(/^\w+$/);

/** Describes a folder that also holds each table's rows, in the text format of `COPY`. */
const manifestSchema = z.object({
  version: z.string(),
  madeAt: z.string(),
  migrations: z.array(z.string()).min(1),
  tables: z.array(z.object({ name, columns: z.array(name) })),
  sequences: z.array(z.object({ name, value: z.string() })),
});
export type Manifest = z.infer<typeof manifestSchema>;

export const manifestPath = (folder: string): string => join(folder, "manifest.json");
export const rowsPath = (folder: string, table: string): string => join(folder, `${table}.tsv`);

export async function readManifest(folder: string): Promise<Manifest> {
  const manifest = await readFile(manifestPath(folder), "utf8")
    .then((text) => manifestSchema.parse(JSON.parse(text)))
    .catch(() => {
      throw new PlainError("That file is not a Holdpoint backup.");
    });
  checkMigrationsAreKnown(manifest.migrations, "That backup");
  return manifest;
}
