import { execFileSync } from "node:child_process";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withConnection } from "@/db/connect";
import { findBinaries } from "./binaries";
import { Cluster } from "./cluster";
import { keepCluster } from "./keeper";

async function clusterIn(name: string): Promise<{ cluster: Cluster; folder: string }> {
  const scratch = await mkdtemp(join(tmpdir(), "holdpoint-cluster-"));
  const folder = join(scratch, name);
  const cluster = new Cluster(folder, { durable: false });
  onTestFinished(async () => {
    await cluster.stop();
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
  });
  return { cluster, folder };
}

const ask = (cluster: Cluster) =>
  withConnection(cluster.url(), async (sql) => [
    ...(await sql`select current_setting('listen_addresses') as tcp, 'É' ilike 'é' as folds`),
  ]);

test("two starts at once make one server, in a folder no socket could be in", async () => {
  const { cluster } = await clusterIn(`a, "b" ${"é".repeat(60)}`);
  await Promise.all([cluster.start(), cluster.start()]);
  expect(await ask(cluster)).toEqual([{ tcp: "", folds: true }]);
});

test("one process at a time keeps a cluster, and stops it", async () => {
  const { cluster } = await clusterIn("kept");
  const stop = await keepCluster(cluster);
  expect(await keepCluster(cluster)).toBeNull();
  expect(await ask(cluster)).toHaveLength(1);
  await stop?.();
  await expect(ask(cluster)).rejects.toThrow(".s.PGSQL");
});

test("a data folder whose version is not installed is named, not replaced", async () => {
  const { cluster, folder } = await clusterIn("old");
  await mkdir(join(folder, "data"), { recursive: true });
  await writeFile(join(folder, "data", "PG_VERSION"), "99\n");
  await expect(cluster.start()).rejects.toThrow("made by Postgres 99");
});

test("the packaged Postgres runs, whether or not its install script has", async () => {
  const { folder } = await clusterIn("packaged");
  const { folder: bin, env } = findBinaries(18, folder);
  expect(execFileSync(join(bin, "initdb"), ["--version"], { env, encoding: "utf8" })).toContain("(PostgreSQL) 18.");
});
