import { desc, eq, type SQL } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { firings } from "@/db/schema/schedules";
import { runs } from "@/db/schema/sessions";
import type { Firing } from "@/lib/protocol/schedules";

/** Newest first. */
export async function readFirings(where: SQL | undefined, limit: number): Promise<Firing[]> {
  const rows = await db()
    .select({ firing: firings, runStatus: runs.status })
    .from(firings)
    .leftJoin(runs, eq(runs.id, firings.runId))
    .where(where)
    .orderBy(desc(firings.createdAt), desc(firings.id))
    .limit(limit);
  return rows.map(({ firing, runStatus }) => ({
    id: firing.id,
    cause: firing.cause,
    // With neither, its session was deleted before the run could end.
    status: firing.outcome ?? runStatus ?? "stopped",
    reason: firing.reason,
    session_id: firing.sessionId,
    run_id: firing.sessionId && firing.runId,
    due_at: firing.dueAt?.toISOString() ?? null,
    created_at: firing.createdAt.toISOString(),
  }));
}

export async function readFiring(id: string): Promise<Firing> {
  return onlyRow(await readFirings(eq(firings.id, id), 1));
}
