import { randomUUID } from "node:crypto";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, inject } from "vitest";
import { closeDatabase } from "@/db/client";
import { withConnection } from "@/db/connect";
import { Cluster } from "@/db/embedded/cluster";
import { migrate } from "@/db/migrate";
import { setVariables } from "@/lib/base/config";

const TEMPLATE = "migrated";

const runsCluster = (): Cluster => new Cluster(inject("clusterFolder"), { durable: false });

/** Gives the test file a migrated database and a HOLDPOINT_HOME of its own. Call it before any other hook. */
export function useTestDatabase(): void {
  let url: string;
  let home: string | undefined;
  beforeAll(async () => {
    url = await createDatabase("migrated");
    home = await realpath(await mkdtemp(join(tmpdir(), "holdpoint-home-")));
    setVariables({ DATABASE_URL: url, HOLDPOINT_HOME: home });
  });
  afterAll(async () => {
    if (!home) return;
    await closeDatabase();
    await Promise.all([dropDatabase(url), rm(home, { recursive: true, force: true, maxRetries: 5 })]);
  });
}

/** A new database in the run's cluster, by its address. */
export async function createDatabase(state: "empty" | "migrated"): Promise<string> {
  const cluster = runsCluster();
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await cluster.start();
  await withConnection(cluster.url(), async (sql) => {
    await sql`select pg_advisory_lock(hashtext('test template'))`;
    if (state === "migrated") {
      const existing = await sql`select from pg_database where datname = ${TEMPLATE}`;
      if (existing.length === 0) await sql`create database ${sql(TEMPLATE)}`;
      await migrate(cluster.url(TEMPLATE));
    }
    await sql`create database ${sql(name)} template ${sql(state === "migrated" ? TEMPLATE : "template0")}`;
  });
  return cluster.url(name);
}

async function dropDatabase(url: string): Promise<void> {
  const name = /test_\w+/.exec(url)[0];
  await withConnection(runsCluster().url(), (sql) => sql`drop database ${sql(name)} with (force)`);
}
