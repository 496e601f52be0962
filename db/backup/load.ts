import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { TransactionSql } from "postgres";
import { withConnection } from "@/db/connect";
import { applyMigrations } from "@/db/migrate";
import { readManifest, rowsPath } from "./manifest";

/**
 * Replaces Holdpoint's tables with a dump, in one transaction. The rows go into the tables as they were when the dump
 * was made, and later migrations then upgrade them.
 */
export async function loadDatabase(url: string, folder: string): Promise<void> {
  const { migrations, tables, sequences } = await readManifest(folder);
  await withConnection(url, (sql) =>
    sql.begin(async (tx) => {
      await tx`drop schema if exists holdpoint cascade`;
      await applyMigrations(tx, migrations.length);
      await withoutForeignKeys(tx, async () => {
        for (const { name, columns } of tables) {
          const table = await tx`copy holdpoint.${tx(name)} (${tx(columns)}) from stdin`.writable();
          await pipeline(createReadStream(rowsPath(folder, name)), table);
        }
      });
      for (const { name, value } of sequences) await tx`select setval(${`holdpoint.${name}`}, ${value})`;
      await applyMigrations(tx);
    }),
  );
}

/** Lets tables be filled in any order, with no superuser's rights. Adding each key back checks every row. */
async function withoutForeignKeys(tx: TransactionSql, work: () => Promise<void>): Promise<void> {
  const keys = await tx<{ drop: string; add: string }[]>`
    select
      format('alter table %s drop constraint %I', conrelid::regclass, conname) as drop,
      format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) as add
    from pg_constraint where contype = 'f' and connamespace = 'holdpoint'::regnamespace`;
  for (const key of keys) await tx.unsafe(key.drop);
  await work();
  for (const key of keys) await tx.unsafe(key.add);
}
