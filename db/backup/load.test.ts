import { appendFile, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { withConnection } from "@/db/connect";
import { appliedMigrations, applyMigrations } from "@/db/migrate";
import { createDatabase } from "@/db/testing/database";
import { dumpDatabase } from "./dump";
import { loadDatabase } from "./load";
import { manifestPath, rowsPath } from "./manifest";

const AWKWARD = "tab\t, line\n, \\N, \\., 報告 😀";
let scratch: string;
let oldest: string;

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), "holdpoint-dump-"));
  oldest = await createDatabase("empty");
  await withConnection(oldest, async (sql) => {
    await sql.begin((tx) => applyMigrations(tx, 1));
    await sql`
      insert into holdpoint.users (name, email)
      select ${AWKWARD}::text || n, n || '@example.com' from generate_series(1, 5000) as n`;
    await sql`insert into holdpoint.sessions (user_id, mode) select id, 'default' from holdpoint.users`;
  });
});

afterAll(() => rm(scratch, { recursive: true }));

async function dumpOfOldest(): Promise<string> {
  const folder = await mkdtemp(join(scratch, "dump-"));
  await dumpDatabase(oldest, folder);
  return folder;
}

const owners = (url: string) =>
  withConnection(url, async (sql) => [
    ...(await sql`
      select name, sessions.created_at::text from holdpoint.users join holdpoint.sessions on user_id = users.id
      order by email`),
  ]);

test("a dump made under the first migration loads whole and is upgraded, with no superuser", async () => {
  const url = await createDatabase("empty");
  await withConnection(url, async (sql) => {
    await sql`create role restorer login`;
    await sql`grant create on database ${sql(sql.options.database)} to restorer`;
  });
  await loadDatabase(url.replace("holdpoint@", "restorer@"), await dumpOfOldest());

  expect(await owners(url)).toEqual(await owners(oldest));
  const current = await withConnection(await createDatabase("migrated"), appliedMigrations);
  expect(await withConnection(url, appliedMigrations)).toEqual(current);
});

test("a dump with a damaged or missing row changes nothing", async () => {
  const [url, folder] = [await createDatabase("empty"), await dumpOfOldest()];
  await loadDatabase(url, folder);

  await appendFile(rowsPath(folder, "users"), "damaged\n");
  await expect(loadDatabase(url, folder)).rejects.toThrow(/invalid input|missing data/);
  await writeFile(rowsPath(folder, "users"), "");
  await expect(loadDatabase(url, folder)).rejects.toThrow("violates foreign key constraint");
  expect(await owners(url)).toHaveLength(5000);
});

test("a dump from a newer version is refused", async () => {
  const folder = await dumpOfOldest();
  const manifest = JSON.parse(await readFile(manifestPath(folder), "utf8"));
  await writeFile(manifestPath(folder), JSON.stringify({ ...manifest, migrations: Array(1000).fill("later") }));
  await expect(loadDatabase(oldest, folder)).rejects.toThrow("That backup comes from a newer version");
});
