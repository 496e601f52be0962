import { createWriteStream } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { withConnection } from "@/db/connect";
import { appliedMigrations } from "@/db/migrate";
import { VERSION } from "@/lib/base/version";
import { type Manifest, manifestPath, rowsPath } from "./manifest";

/** Writes every table as it was at one moment. It uses `COPY`, because the packaged Postgres has no pg_dump. */
export async function dumpDatabase(url: string, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  await withConnection(url, (sql) =>
    sql.begin("isolation level repeatable read, read only", async (tx) => {
      await tx`set local datestyle = iso`;
      const tables = await tx<Manifest["tables"]>`
        select table_name as name, json_agg(column_name order by ordinal_position) as columns
        from information_schema.columns
        where table_schema = 'holdpoint' and table_name <> 'migrations' and is_generated = 'NEVER'
        group by 1 order by 1`;
      const sequences = await tx<Manifest["sequences"]>`
        select sequencename as name, last_value::text as value from pg_sequences
        where schemaname = 'holdpoint' and last_value is not null order by 1`;
      const migrations = await appliedMigrations(tx);

      for (const { name, columns } of tables) {
        const rows = await tx`copy holdpoint.${tx(name)} (${tx(columns)}) to stdout`.readable();
        await pipeline(rows, createWriteStream(rowsPath(folder, name)));
      }
      const manifest: Manifest = { version: VERSION, madeAt: new Date().toISOString(), migrations, tables, sequences };
      await writeFile(manifestPath(folder), JSON.stringify(manifest, null, 2));
    }),
  );
}
