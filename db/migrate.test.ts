import { expect, test } from "vitest";
import { withConnection } from "./connect";
import { migrate } from "./migrate";
import { createDatabase } from "./testing/database";

test("processes that start together all succeed, and touch only Holdpoint's schema", async () => {
  const url = await createDatabase("empty");
  await withConnection(url, (sql) => sql`create table public.users (theirs text)`);
  await Promise.all([migrate(url), migrate(url), migrate(url)]);
  const schemas = await withConnection(
    url,
    (sql) => sql`
      select schemaname as name, count(*) > 1 as several from pg_tables
      where schemaname not in ('pg_catalog', 'information_schema') group by 1 order by 1`,
  );
  expect([...schemas]).toEqual([
    { name: "holdpoint", several: true },
    { name: "public", several: false },
  ]);
});

test("a database from a newer version is refused", async () => {
  const url = await createDatabase("migrated");
  await withConnection(url, (sql) => sql`insert into holdpoint.migrations (position, hash) values (1000, 'later')`);
  await expect(migrate(url)).rejects.toThrow("This database comes from a newer version of Holdpoint");
});

test("a database with other migrations is refused", async () => {
  const url = await createDatabase("migrated");
  await withConnection(url, (sql) => sql`update holdpoint.migrations set hash = 'other' where position = 0`);
  await expect(migrate(url)).rejects.toThrow("different migrations");
});
