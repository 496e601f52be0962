import { fileURLToPath } from "node:url";
import { readMigrationFiles } from "drizzle-orm/migrator";
import type { Sql, TransactionSql } from "postgres";
import { PlainError } from "@/lib/base/plain-error";
import { OLDEST_POSTGRES, withConnection } from "./connect";

/** Written so that it holds from the bundle in dist/ as well as from here. */
const MIGRATIONS_FOLDER = fileURLToPath(new URL("../db/migrations", import.meta.url));

/** Brings the database up to date in one transaction. Processes that start together take turns. */
export async function migrate(url: string): Promise<void> {
  await withConnection(url, (sql) => sql.begin((tx) => applyMigrations(tx)));
}

/** With `upTo`, stops after that many migrations: the shape that an older backup's rows have. */
export async function applyMigrations(tx: TransactionSql, upTo?: number): Promise<void> {
  const migrations = readMigrationFiles({ migrationsFolder: MIGRATIONS_FOLDER });
  await tx`select pg_advisory_xact_lock(hashtext('holdpoint migrations'))`;
  await checkServerVersion(tx);
  await createLedger(tx);
  const applied = await appliedMigrations(tx);
  checkMigrationsAreKnown(applied, "This database");
  for (const [position, migration] of migrations.slice(0, upTo).entries()) {
    if (position < applied.length) continue;
    for (const statement of migration.sql) await tx.unsafe(statement);
    await tx`insert into holdpoint.migrations (position, hash) values (${position}, ${migration.hash})`;
  }
}

/** Their hashes, oldest first. */
export async function appliedMigrations(sql: Sql | TransactionSql): Promise<string[]> {
  const rows = await sql<{ hash: string }[]>`select hash from holdpoint.migrations order by position`;
  return rows.map((row) => row.hash);
}

export function checkMigrationsAreKnown(hashes: string[], subject: string): void {
  const known = readMigrationFiles({ migrationsFolder: MIGRATIONS_FOLDER });
  if (hashes.length > known.length) {
    throw new PlainError(`${subject} comes from a newer version of Holdpoint: upgrade Holdpoint to open it.`);
  }
  if (hashes.some((hash, position) => hash !== known[position]?.hash)) {
    throw new PlainError(
      `${subject} comes from a build of Holdpoint with different migrations: open it with that build.`,
    );
  }
}

async function checkServerVersion(tx: TransactionSql): Promise<void> {
  const [row] = await tx<{ major: number }[]>`select current_setting('server_version_num')::int / 10000 as major`;
  if (row && row.major < OLDEST_POSTGRES) {
    throw new PlainError(`The database is Postgres ${row.major}, and Holdpoint needs ${OLDEST_POSTGRES} or newer.`);
  }
}

async function createLedger(tx: TransactionSql): Promise<void> {
  // `if not exists` would still ask for the right to create schemas, which an operator may have withheld.
  const schemas = await tx`select from pg_namespace where nspname = 'holdpoint'`;
  if (schemas.length === 0) await tx`create schema holdpoint`;
  await tx`
    create table if not exists holdpoint.migrations (
      position integer primary key,
      hash text not null,
      applied_at timestamptz not null default now()
    )`;
}
