import { drizzle, type PostgresJsSession } from "drizzle-orm/postgres-js";
import type { Queryable } from "./client";

interface Preparable<Result> {
  prepare(name: string): { execute(values?: Record<string, unknown>): Promise<Result> };
}

/** Has no connection, so a query that `prebuilt` failed to redirect would throw and not run outside its transaction. */
const builder: Queryable = drizzle.mock({ casing: "snake_case" });

/**
 * Builds a query's SQL once, with `sql.placeholder` for its values. For the queries of every step, building takes longer
 * than Postgres takes to answer, and Drizzle's own prepared queries cannot join a later transaction.
 */
export function prebuilt<Result>(
  build: (q: Queryable) => Preparable<Result>,
): (q: Queryable, values?: Record<string, unknown>) => Promise<Result> {
  const query = build(builder).prepare("prebuilt");
  return (q, values) => {
    const { client } = q._.session as PostgresJsSession<never, never, never>;
    return query.execute.call(Object.create(query, { client: { value: client } }), values);
  };
}
