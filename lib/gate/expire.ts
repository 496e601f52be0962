import { and, eq, lte, sql } from "drizzle-orm";
import { db } from "@/db/client";
import { gates } from "@/db/schema/sessions";
import { transaction } from "@/db/transaction";
import { holdRun } from "@/lib/runs/runs";
import { abandonGate } from "./close";

const RUNS_PER_SWEEP = 200;

export async function expireOverdueGates(): Promise<void> {
  const overdue = and(sql`${gates.status} = 'open'`, lte(gates.expiresAt, new Date()));
  const due = await db().selectDistinct({ runId: gates.runId }).from(gates).where(overdue).limit(RUNS_PER_SWEEP);
  for (const { runId } of due) {
    await transaction(async (tx) => {
      const held = await holdRun(tx, runId);
      if (!held) return;
      const stillOpen = await tx
        .select()
        .from(gates)
        .where(and(eq(gates.runId, runId), overdue));
      for (const gate of stillOpen) await abandonGate(held, gate, "expired");
    });
  }
}
