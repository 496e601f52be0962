import { type Column, eq, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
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

/** Updates one row by its id, with a statement that is built once for each set of columns. */
export function prebuiltUpdate<Table extends PgTable & { id: Column }>(
  table: Table,
): (q: Queryable, id: string, changes: Partial<Table["$inferSelect"]>) => Promise<void> {
  const statements = new Map<string, ReturnType<typeof prebuilt>>();
  return async (q, id, changes) => {
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    // A null is written into the statement, because Drizzle would hand a placeholder's null to the column's encoder.
    const shape = given.map(([name, value]) => (value === null ? `${name}=null` : name)).join();
    const build = (builder: Queryable): Preparable<unknown> =>
      builder
        .update<PgTable>(table)
        .set(Object.fromEntries(given.map(([name, value]) => [name, value === null ? null : sql.placeholder(name)])))
        .where(eq(table.id, sql.placeholder("id")));
    const statement = statements.get(shape) ?? prebuilt(build);
    statements.set(shape, statement);
    await statement(q, { ...changes, id });
  };
}
