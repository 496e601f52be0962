import { db, type Queryable } from "./client";

/** Batched writes go out in this order. The audit log is last because every writer queues on its head. */
const STAGES = ["events", "webhooks", "notifications", "audit"] as const;
type Stage = (typeof STAGES)[number];

interface Batch {
  items: unknown[];
  write(): Promise<void>;
}

export type Tx = Queryable & { batches: Map<Stage, Batch> };

export function transaction<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
  return db().transaction(async (connection) => {
    const tx: Tx = Object.assign(connection, { batches: new Map() });
    const result = await work(tx);
    for (const stage of STAGES) await tx.batches.get(stage)?.write();
    return result;
  });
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
