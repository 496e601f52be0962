import { sql } from "drizzle-orm";
import { log } from "@/lib/base/log";
import { db, type Queryable } from "./client";

/** Batched writes go out in one round trip, in this order. The audit log is last because every writer queues on its head. */
const STAGES = ["events", "webhooks", "devices", "notifications", "audit"] as const;
type Stage = (typeof STAGES)[number];

interface Batch {
  items: unknown[];
  write(): Promise<void>;
}

export type Tx = Queryable & {
  batches: Map<Stage, Batch>;
  /** Bookkeeping that nobody waits for, and that should hold no lock of this transaction. */
  afterCommit: (() => Promise<void>)[];
};

export async function transaction<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
  const afterCommit: Tx["afterCommit"] = [];
  const committed = await db().transaction(async (connection) => {
    const tx: Tx = Object.assign(connection, { batches: new Map(), afterCommit });
    const result = await work(tx);
    await Promise.all(STAGES.map((stage) => tx.batches.get(stage)?.write()));
    return result;
  });
  for (const task of afterCommit) task().catch((error: unknown) => log().warn({ error }, "bookkeeping failed"));
  return committed;
}

/** Transactions that lock the same name take turns, where there is no row to lock. */
export async function lockName(tx: Tx, name: string): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${name}))`);
}

/** Makes a function that collects items during a transaction and writes them together just before it commits. */
export function batchedAtCommit<T>(
  stage: Stage,
  write: (tx: Tx, items: T[]) => Promise<void>,
): (tx: Tx, item: T) => void {
  return (tx, item) => {
    const batch = tx.batches.get(stage);
    if (batch) {
      batch.items.push(item);
      return;
    }
    const items = [item];
    tx.batches.set(stage, { items, write: () => write(tx, items) });
  };
}
