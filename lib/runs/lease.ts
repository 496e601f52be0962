import { setTimeout as sleep } from "node:timers/promises";
import { isDatabaseAway } from "@/db/client";
import { transaction } from "@/db/transaction";
import { type HeldRun, holdRun } from "./runs";

const RETRY_MS = 250;

/** One worker's right to advance one run. The epoch rises with every claim, so an old lease never becomes good again. */
export interface Lease {
  runId: string;
  sessionId: string;
  workerId: string;
  epoch: number;
}

export class LeaseLost extends Error {
  override name = "LeaseLost";
}

/**
 * Every write that a worker makes for a run goes through here. It waits out a database that is away, and a commit
 * whose answer was lost is made again, so `work` must do no harm when repeated.
 */
export async function withLease<T>(lease: Lease, work: (held: HeldRun) => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await transaction(async (tx) => {
        const held = await holdRun(tx, lease.runId);
        if (held?.run.leaseOwner !== lease.workerId || held.run.leaseEpoch !== lease.epoch) throw new LeaseLost();
        return work(held);
      });
    } catch (error) {
      if (!isDatabaseAway(error)) throw error;
      await sleep(RETRY_MS);
    }
  }
}
