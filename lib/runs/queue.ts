import { and, count, eq, ne, sql } from "drizzle-orm";
import { db, onlyRow, pool } from "@/db/client";
import { notify } from "@/db/notifications";
import { prebuilt } from "@/db/prebuilt";
import { runs } from "@/db/schema/sessions";
import { transaction } from "@/db/transaction";
import { readSettings } from "@/lib/settings/settings";
import type { Lease } from "./lease";
import { emit, type HeldRun, holdRun, updateRun } from "./runs";
import { notifySessionList } from "./sessions";

const isRunning = sql`${runs.status} = 'running'`;
const countOthers = prebuilt((q) =>
  q
    .select({ active: count() })
    .from(runs)
    .where(and(eq(runs.userId, sql.placeholder("userId")), isRunning, ne(runs.id, sql.placeholder("runId")))),
);

/** Makes a new or waiting run claimable, and says so if it must wait its turn. */
export async function enqueueRun(held: HeldRun): Promise<void> {
  const { tx, run, session } = held;
  const [settings, others] = await Promise.all([
    readSettings(tx),
    countOthers(tx, { userId: run.userId, runId: run.id }),
    run.status !== "running" && updateRun(held, { status: "running" }),
  ]);
  const limit = settings.max_active_runs_per_user;
  if (onlyRow(others).active >= limit) await markQueued(held, limit);
  notify(tx, "work");
  notifySessionList(tx, session);
}

async function markQueued(held: HeldRun, limit: number): Promise<void> {
  await updateRun(held, { queued: true });
  emit(held, "run.queued", { limit });
  emit(held, "notice", {
    level: "info",
    text: `Queued: you may have ${limit} running at once. It starts when one ends.`,
  });
}

/** For runs that began at the same moment, and so could not count each other. */
export async function noticeQueuedRuns(): Promise<void> {
  const limit = (await readSettings(db())).max_active_runs_per_user;
  const heldBack = await db().execute<{ id: string }>(sql`
    select id from holdpoint.runs where status = 'running' and lease_owner is null and not queued and user_id in (
      select user_id from holdpoint.runs where status = 'running' group by user_id having count(lease_owner) >= ${limit})`);
  for (const { id } of heldBack) {
    await transaction(async (tx) => {
      const held = await holdRun(tx, id);
      if (held?.run.status === "running" && !held.run.leaseOwner && !held.run.queued) await markQueued(held, limit);
    });
  }
}

/** Lets go of a run that needs a person. Until a gate closes it holds no process, memory or connection. */
export async function parkRun(held: HeldRun): Promise<void> {
  await updateRun(held, { status: "waiting", leaseOwner: null });
  notifySessionList(held.tx, held.session);
}

/** Leases up to `most` runs, serving first the people who have the fewest running. */
export async function claimRuns(workerId: string, most: number): Promise<Lease[]> {
  const settings = await readSettings(db());
  // A batch is one transaction in one round trip, so a frozen worker cannot be left holding the lock.
  const [, claimed] = await pool().batch([
    // Claims take turns, or two workers could each give one person their last free place.
    pool()`select pg_advisory_xact_lock(hashtext('holdpoint claims'))`,
    pool()<Omit<Lease, "workerId">[]>`
      with line as (
        select id, created_at, lease_owner, stopped_by is not null as stopping,
          row_number() over (partition by user_id order by lease_owner is null, created_at) as place
        from holdpoint.runs where status = 'running'
      ), chosen as materialized (
        select run.id from holdpoint.runs run join line using (id)
        where line.lease_owner is null and (place <= ${settings.max_active_runs_per_user} or stopping)
          and run.status = 'running' and run.lease_owner is null
        order by place, line.created_at limit ${most}
        for no key update of run skip locked
      )
      update holdpoint.runs run set lease_owner = ${workerId}, lease_epoch = lease_epoch + 1
      from chosen where run.id = chosen.id
      returning run.id as "runId", session_id as "sessionId", run.user_id as "userId", lease_epoch as epoch`,
  ]);
  return claimed.map((lease) => ({ ...lease, workerId }));
}

/** The leases that the database says a worker holds. Polled, because notifications can be missed. */
export async function leasesOf(workerId: string): Promise<(Lease & { stopping: boolean })[]> {
  const rows = await db()
    .select({
      runId: runs.id,
      sessionId: runs.sessionId,
      userId: runs.userId,
      epoch: runs.leaseEpoch,
      stoppedBy: runs.stoppedBy,
    })
    .from(runs)
    .where(and(isRunning, eq(runs.leaseOwner, workerId)));
  return rows.map(({ stoppedBy, ...lease }) => ({ ...lease, workerId, stopping: stoppedBy !== null }));
}
