import { eq, sql } from "drizzle-orm";
import { db, retryWhileDatabaseDown } from "@/db/client";
import { prebuilt } from "@/db/prebuilt";
import { runs } from "@/db/schema/sessions";
import { transaction } from "@/db/transaction";
import { type HeldRun, holdRun, type RunRow } from "./runs";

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

function isHeldBy({ workerId, epoch }: Lease, run: Pick<RunRow, "leaseOwner" | "leaseEpoch">): boolean {
  return run.leaseOwner === workerId && run.leaseEpoch === epoch;
}

/** Every write that a worker makes for a run goes through here. `work` may be repeated, as in `retryWhileDatabaseDown`. */
export function withLease<T>(lease: Lease, work: (held: HeldRun) => Promise<T>): Promise<T> {
  return retryWhileDatabaseDown(() =>
    transaction(async (tx) => {
      const held = await holdRun(tx, lease.runId);
      if (!held || !isHeldBy(lease, held.run)) throw new LeaseLost();
      return work(held);
    }),
  );
}

const readHolder = prebuilt((q) =>
  q
    .select({ leaseOwner: runs.leaseOwner, leaseEpoch: runs.leaseEpoch })
    .from(runs)
    .where(eq(runs.id, sql.placeholder("runId"))),
);

/** Takes no lock. A lease that is still good has been good all along, so nothing read under it is another worker's work. */
export async function confirmLease(lease: Lease): Promise<void> {
  const [run] = await readHolder(db(), { runId: lease.runId });
  if (!run || !isHeldBy(lease, run)) throw new LeaseLost();
}
