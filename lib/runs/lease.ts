import { retryWhileDatabaseDown } from "@/db/client";
import { transaction } from "@/db/transaction";
import { type HeldRun, holdRun } from "./runs";

/** One worker's right to advance one run. The epoch rises with every claim, so an old lease never becomes good again. */
export interface Lease {
  runId: string;
  sessionId: string;
  userId: string;
  workerId: string;
  epoch: number;
}

export class LeaseLost extends Error {
  override name = "LeaseLost";
}

/** Every write that a worker makes for a run goes through here. `work` may be repeated, as in `retryWhileDatabaseDown`. */
export function withLease<T>(lease: Lease, work: (held: HeldRun) => Promise<T>): Promise<T> {
  return retryWhileDatabaseDown(() =>
    transaction(async (tx) => {
      const held = await holdRun(tx, lease.runId);
      if (held?.run.leaseOwner !== lease.workerId || held.run.leaseEpoch !== lease.epoch) throw new LeaseLost();
      return work(held);
    }),
  );
}
