import { setTimeout as sleep } from "node:timers/promises";
import { endsRun } from "@/lib/protocol/events";
import { insist, RETRY_MS } from "./client";

/** Makes a schedule, and has it fire: by its timetable, or by a trigger that is posted three times at once. */
export async function beginBySchedule(caller, { input, mode }, byTrigger) {
  const fields = { name: "Faults", input, mode, cron: "0 3 29 2 *", timezone: "UTC" };
  const { id: scheduleId } = (await insist(caller, "POST", "/v1/schedules", fields)).body;
  const path = `/v1/schedules/${scheduleId}`;
  if (byTrigger) await pullTrigger(caller, path);
  else {
    await caller.query(
      (sql) => sql`update holdpoint.schedules set next_at = now() where id = ${scheduleId} and last_session_id is null`,
    );
  }
  for (;;) {
    const first = (await insist(caller, "GET", `${path}/history`)).body.firings.at(-1);
    if (first && !first.run_id) throw new Error(`A schedule did not start: ${first.reason}`);
    if (first) return { scheduleId, sessionId: first.session_id, runId: first.run_id };
    await sleep(RETRY_MS);
  }
}

async function pullTrigger(caller, path) {
  // A frozen process may wake to a request that was given up on, and replace the address.
  for (let statuses = []; !statuses.includes(202); ) {
    const address = new URL((await insist(caller, "POST", `${path}/trigger`)).body.url).pathname;
    const post = () => insist(caller, "POST", address, { build: "red" }, { "idempotency-key": "only" });
    statuses = (await Promise.all([post(), post(), post()])).map(({ status }) => status);
    if (statuses.some((status) => status !== 202 && status !== 404)) throw new Error(`A trigger answered ${statuses}.`);
  }
}

/** Gives its history, and removes it, since a person may have only so many. */
export async function retireSchedule(caller, id) {
  const { firings } = (await insist(caller, "GET", `/v1/schedules/${id}/history`)).body;
  await insist(caller, "DELETE", `/v1/schedules/${id}`);
  return firings;
}

export function* brokenSchedulePromises({ firings, events }) {
  if (firings.length !== 1) yield `a schedule fired more than once for one occasion: ${JSON.stringify(firings)}`;
  if (`run.${firings.at(-1).status}` !== events.find(({ type }) => endsRun(type)).type)
    yield "a schedule's history does not say how its run ended";
}
