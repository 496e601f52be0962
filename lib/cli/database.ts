import { closeDatabase } from "@/db/client";
import { withConnection } from "@/db/connect";
import { Cluster } from "@/db/embedded/cluster";
import { keepCluster } from "@/db/embedded/keeper";
import { migrate } from "@/db/migrate";
import { config, homePath, setVariables } from "@/lib/base/config";
import { maskSecrets } from "@/lib/base/mask";
import { codeOf, messageOf, PlainError } from "@/lib/base/plain-error";
import { onExit } from "./lifetime";

export function embeddedCluster(): Cluster {
  return new Cluster(homePath("postgres"));
}

/** Sets DATABASE_URL to the embedded database's unless it is set, without starting anything. */
export function databaseUrl(): string {
  const url = config().DATABASE_URL ?? embeddedCluster().url();
  setVariables({ DATABASE_URL: url });
  return url;
}

export function usesEmbeddedDatabase(): boolean {
  return databaseUrl() === embeddedCluster().url();
}

/**
 * Makes the database reachable until this process exits. An embedded one that another process keeps is borrowed, as
 * by a backup beside a running server, unless this process must have it `alone`.
 */
export async function reachDatabase({ alone } = { alone: false }): Promise<void> {
  if (usesEmbeddedDatabase()) {
    const stop = await keepCluster(embeddedCluster());
    if (stop) onExit(stop);
    else if (alone)
      throw new PlainError(`Holdpoint is already running with HOLDPOINT_HOME ${homePath()}: stop it first.`);
  }
  await withConnection(databaseUrl(), (sql) => sql`select 1`).catch((error: unknown) => {
    throw new PlainError(`The database at DATABASE_URL cannot be reached: ${reasonOf(error)}.`);
  });
  onExit(closeDatabase);
}

export async function openDatabase(options?: { alone: boolean }): Promise<void> {
  await reachDatabase(options);
  await migrate(databaseUrl()).catch((error: unknown) => {
    throw error instanceof PlainError ? error : new PlainError(`The database cannot be set up: ${reasonOf(error)}.`);
  });
}

/** A connection tried on several addresses fails with a code and no message. */
function reasonOf(error: unknown): string {
  return maskSecrets(messageOf(error) || (codeOf(error) ?? "no reason given"));
}
