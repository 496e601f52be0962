import type { Sql } from "postgres";
import { connectAlone } from "@/db/connect";
import { log } from "@/lib/base/log";
import type { Cluster } from "./cluster";

const CHECK_MS = 1000;

/**
 * Takes charge of the cluster: starts it, or adopts one that a killed process left, and restarts it should it die.
 * Gives the function that stops it, or null if a living process is in charge already. Being in charge is holding an
 * advisory lock, which unlike a pid file cannot outlive its holder.
 */
export async function keepCluster(cluster: Cluster): Promise<(() => Promise<void>) | null> {
  await cluster.start();
  const sql = connectAlone(cluster.url());
  if (!(await takeLock(sql))) {
    await sql.end();
    return null;
  }

  let checking: Promise<unknown> | null = null;
  const timer = setInterval(() => {
    checking ??= takeLock(sql)
      .catch(() => {
        log().warn("the embedded database is not answering, so starting it again");
        return cluster.start();
      })
      .catch((error: unknown) => log().error({ error }, "the embedded database did not start"))
      .finally(() => {
        checking = null;
      });
  }, CHECK_MS);

  return async () => {
    clearInterval(timer);
    await checking;
    await cluster.stop();
    await sql.end({ timeout: 0 });
  };
}

async function takeLock(sql: Sql): Promise<boolean> {
  const [row] = await sql<{ taken: boolean }[]>`select pg_try_advisory_lock(hashtext('holdpoint keeper')) as taken`;
  return row?.taken === true;
}
