import { inArray, type SQL, sql } from "drizzle-orm";
import { CHANNELS } from "@/db/notifications";
import { users } from "@/db/schema/accounts";
import { devices } from "@/db/schema/devices";
import { gates } from "@/db/schema/sessions";
import { deliveries } from "@/db/schema/webhooks";
import { batchedAtCommit, type Tx } from "@/db/transaction";
import type { DeliveryFacts } from "@/lib/protocol/webhooks";
import { gateWaitsForUser } from "./audience";

/** If the transaction commits, tells the people whom a new gate waits for. A run's gates that open together ring once. */
export const queueGateForDevices: (tx: Tx, gateId: string) => void = batchedAtCommit("devices", (tx, gateIds) =>
  enqueue(
    tx,
    sql`
      with waiting as (
        select ${devices.id} as device_id, ${gates.id} as gate_id, ${gates.runId} as run_id, ${gates.userId} as owner_id
        from ${gates} join ${users} on ${gateWaitsForUser} join ${devices} on ${devices.userId} = ${users.id}
        where ${inArray(gates.id, gateIds)}
        for key share of devices skip locked
      )
      select device_id, 'approval.waiting', owner_id, json_build_object(
        'gate_ids', json_agg(gate_id order by strpos(${gateIds.join()}, gate_id::text)))
      from waiting group by device_id, run_id, owner_id`,
  ),
);

/** Tells a schedule's owner how a firing ended. One that could not start has no session. */
export function queueEndingForDevices(
  tx: Tx,
  userId: string,
  facts: Pick<DeliveryFacts, "schedule_id" | "session_id" | "run_id" | "status">,
): Promise<void> {
  return enqueue(
    tx,
    sql`
      select id, 'run.ended', user_id, ${JSON.stringify(facts)}::text::json
      from ${devices} where user_id = ${userId} for key share skip locked`,
  );
}

/** `rows` skips a locked device, so that one that is being removed cannot stall or fail a run's transaction. */
async function enqueue(tx: Tx, rows: SQL): Promise<void> {
  await tx.execute(sql`
    with queued as (insert into ${deliveries} (device_id, type, user_id, facts) ${rows} returning 1)
    select pg_notify(${CHANNELS.deliveries}, '') from queued limit 1`);
}
