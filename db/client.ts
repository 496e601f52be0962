import { setTimeout as sleep } from "node:timers/promises";
import type { PgDatabase } from "drizzle-orm/pg-core";
import { drizzle, type PostgresJsQueryResultHKT } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { config } from "@/lib/base/config";
import { log } from "@/lib/base/log";
import { postgresTrust } from "@/lib/base/network/roots";
import { codeOf, PlainError } from "@/lib/base/plain-error";
import { singleton } from "@/lib/base/singleton";
import { isDatabaseDown, wasLeftIdle } from "./failures";

/** The pool or a transaction. Inside a transaction, always query through it: a second connection can deadlock the pool. */
export type Queryable = PgDatabase<PostgresJsQueryResultHKT>;

function connect(max: number): postgres.Sql {
  const url = config().DATABASE_URL;
  if (!url) throw new PlainError("DATABASE_URL is not set.");
  return postgres(url, {
    ...postgresTrust(url),
    max,
    connect_timeout: 3,
    queue_timeout: 10,
    backoff: (attempt: number) => Math.min(0.05 * 2 ** attempt, 1),
    onnotice: (notice) => log().debug({ notice }, "database notice"),
    // PgBouncer refuses almost every other startup parameter.
    connection: { application_name: "holdpoint" },
  });
}

export const pool: () => postgres.Sql = singleton("pool", () => connect(config().HOLDPOINT_DATABASE_POOL ?? 10));

/** For streamed text alone, which would otherwise queue behind the transactions of every run that starts or ends. */
export const streamingConnection: () => postgres.Sql = singleton("streaming connection", () => connect(1));

/** For a worker's heartbeat alone, so that a pool full of slow work cannot cost it its leases. */
export const heartbeatConnection: () => postgres.Sql = singleton("heartbeat connection", () => connect(1));

/** Above this a statement is probably built from a list, and each length would stay prepared on the server. */
const MOST_PREPARED_PARAMETERS = 40;

/** Shorter than a lease, so that a frozen process gives up its locks before its runs are taken over. */
const LIMIT_IDLE_TIME = "set local idle_in_transaction_session_timeout = 5000";

/**
 * Drizzle prepares only statements that are named, and every other costs a second round trip and a fresh plan. The driver
 * would not prepare one that has no parameters.
 */
function preparing(client: postgres.Sql): postgres.Sql {
  const overrides = {
    unsafe: (text: string, values: postgres.ParameterOrJSON<never>[] = []) =>
      client.unsafe(text, values, { prepare: values.length <= MOST_PREPARED_PARAMETERS, simple: false }),
    begin: (work: (connection: postgres.Sql) => Promise<unknown>) =>
      client.begin((connection) => {
        // It goes out with the first statement, which fails too if this does.
        connection.unsafe(LIMIT_IDLE_TIME, [], { prepare: true }).catch(() => undefined);
        return work(preparing(connection as unknown as postgres.Sql));
      }),
  };
  return Object.setPrototypeOf(overrides, client);
}

export const db: () => Queryable = singleton("db", () => drizzle(preparing(pool()), { casing: "snake_case" }));

export async function closeDatabase(): Promise<void> {
  await Promise.all([pool(), streamingConnection(), heartbeatConnection()].map((client) => client.end({ timeout: 2 })));
}

const RETRY_MS = 250;
/** Ten minutes of refused connections. */
const MOST_TRIES = 2400;
const MOST_IDLE_TRIES = 3;

/** A commit whose answer was lost is made again, so `work` must be safe to repeat. */
export async function retryWhileDatabaseDown<T>(work: () => Promise<T>): Promise<T> {
  for (let tries = 1, idleTries = 0; ; tries++) {
    try {
      return await work();
    } catch (error) {
      const mayPass = wasLeftIdle(error) ? ++idleTries < MOST_IDLE_TRIES : isDatabaseDown(error);
      if (!mayPass || tries >= MOST_TRIES) throw error;
      await sleep(RETRY_MS);
    }
  }
}

export function isUniqueViolation(error: unknown): boolean {
  return codeOf(error) === "23505";
}

/** The row of a statement that always gives one. */
export function onlyRow<T>(rows: T[]): T {
  const [row] = rows;
  if (row === undefined) throw new Error("The statement returned no row.");
  return row;
}
