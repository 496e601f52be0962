import { transaction } from "@/db/transaction";
import { pruneDeltas } from "@/lib/events/prune";
import { expireOverdueGates } from "@/lib/gate/expire";
import { interruptOrphanedCommands } from "@/lib/runs/background";
import { handOn } from "@/lib/runs/hand-on";
import { holdRun } from "@/lib/runs/runs";
import { abandonedRuns, databaseJustStarted } from "@/lib/runs/workers";
import { repeat } from "./repeat";
import { applyRetention } from "./retention";

const SECOND_MS = 1000;
const DELTA_GRACE_SECONDS = 60;

async function recoverFromLostWorkers(): Promise<void> {
  if (await databaseJustStarted()) return;
  for (const { runId, epoch } of await abandonedRuns()) {
    await transaction(async (tx) => {
      const held = await holdRun(tx, runId);
      if (held?.run.leaseOwner && held.run.leaseEpoch === epoch) await handOn(held, true);
    });
  }
  await interruptOrphanedCommands();
}

/** The work that time alone brings about. Every worker does it, and doing it twice is harmless. */
export function startSweeper(): () => Promise<void> {
  const stops = [
    repeat(SECOND_MS, expireOverdueGates),
    repeat(SECOND_MS, recoverFromLostWorkers),
    repeat(10 * SECOND_MS, () => pruneDeltas(DELTA_GRACE_SECONDS)),
    repeat(3600 * SECOND_MS, applyRetention),
  ];
  return async () => void (await Promise.all(stops.map((stop) => stop())));
}
