import { sql } from "drizzle-orm";
import { db } from "@/db/client";
import { transaction } from "@/db/transaction";
import { pruneDeltas } from "@/lib/events/prune";
import { expireOverdueGates } from "@/lib/gate/expire";
import { endDeniedCommands } from "@/lib/gate/reconcile";
import { interruptOrphanedCommands } from "@/lib/runs/background";
import { noticeQueuedRuns } from "@/lib/runs/queue";
import { requeueRun } from "@/lib/runs/requeue";
import { holdRun } from "@/lib/runs/runs";
import { abandonedRuns } from "@/lib/runs/workers";
import { fireDueSchedules } from "@/lib/services/schedules/fire";
import { finishAbandonedRestores } from "@/lib/undo/restores";
import { placeOf } from "@/lib/workspaces/workspaces";
import { removeSettledChanges } from "./leftovers";
import { repeat, reportTrouble } from "./repeat";
import { applyRetention } from "./retention";

const SECOND_MS = 1000;
const STEADY_MS = 3000;
const DELTA_GRACE_SECONDS = 60;

/**
 * Nobody can renew a lease while the database is out of reach, so an expired one proves nothing until this process has
 * seen it answer for long enough that every living worker has had its turn.
 */
function whenDatabaseIsSteady(task: () => Promise<void>): () => Promise<void> {
  let [steadySince, lastAnswer] = [0, Number.NEGATIVE_INFINITY];
  return async () => {
    await db().execute(sql`select`);
    if (performance.now() - lastAnswer > STEADY_MS) steadySince = performance.now();
    if (performance.now() - steadySince > STEADY_MS) await task();
    lastAnswer = performance.now();
  };
}

async function recoverFromLostWorkers(): Promise<void> {
  for (const { runId, epoch } of await abandonedRuns()) {
    await transaction(async (tx) => {
      const held = await holdRun(tx, runId);
      if (held?.run.leaseOwner && held.run.leaseEpoch === epoch) await requeueRun(held, true);
    }).catch(reportTrouble);
  }
  await interruptOrphanedCommands();
}

/** Periodic upkeep, such as expiring gates and requeueing abandoned runs. Every worker does it, and doing it twice is harmless. */
export function startSweeper(): () => Promise<void> {
  const stops = [
    repeat(SECOND_MS, expireOverdueGates),
    repeat(SECOND_MS, whenDatabaseIsSteady(recoverFromLostWorkers)),
    repeat(SECOND_MS, noticeQueuedRuns),
    repeat(SECOND_MS, fireDueSchedules),
    repeat(10 * SECOND_MS, endDeniedCommands),
    repeat(3 * SECOND_MS, removeSettledChanges),
    repeat(3 * SECOND_MS, () => finishAbandonedRestores((session) => placeOf(db(), session))),
    repeat(10 * SECOND_MS, () => pruneDeltas(DELTA_GRACE_SECONDS)),
    repeat(3600 * SECOND_MS, applyRetention),
  ];
  return async () => void (await Promise.all(stops.map((stop) => stop())));
}
