import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { endsRun } from "@/lib/protocol/events";
import { apiClient } from "@/lib/services/testing/client";
import { eventType } from "@/lib/services/testing/event-feed";
import { insist, inTime, RETRY_MS } from "./client";
import { HOLD_SECONDS, sendingCommand } from "./requests";
import { beginBySchedule, retireSchedule } from "./schedules";

const STREAM_TIMEOUT_MS = 60_000;

async function* slowly(words) {
  for (const word of words) {
    await sleep(40);
    yield `${word} `;
  }
}

export const FILES_EACH = 300;

/** The home is not staged, so its mark stays whatever becomes of the files. A rule asks about those named `held-`. */
const stagedWork = (mark, isHeld) =>
  `echo ${mark} >> ~/effects; seq ${FILES_EACH} | split -l 1 - ${isHeld ? "held" : "free"}-${mark}-`;

/** Each command writes a mark that no other has, so that the file `effects` counts what really ran. A third also write to `server`. */
export function scriptedAgent({ input, step }, server) {
  const { steps, mode, delegates } = JSON.parse(/\{"steps".*\}/.exec(input)[0]);
  if (delegates) {
    const task = { name: "task", arguments: { description: "A part", prompt: JSON.stringify({ steps, mode }) } };
    return step === 0 ? { calls: [task, task] } : "Both have answered.";
  }
  const pauses = steps[step];
  const text = slowly(`Step ${step} says these few words one at a time`.split(" "));
  const request = (pause) => (pause % 3 === 0 ? `; ${sendingCommand(`${server.url}/${randomUUID()}`)}` : "");
  const command = (pause) => {
    const mark = randomUUID();
    const work = mode === "guarded" ? stagedWork(mark, pause % 2 > 0) : `echo ${mark} >> effects`;
    return `${work}; echo begun${request(pause)}; sleep ${pause / 1000}`;
  };
  return { text, calls: pauses?.map((pause) => ({ name: "shell", arguments: { command: command(pause) } })) };
}

async function beginByHand(caller, { input, mode }) {
  const sessionId = (await insist(caller, "POST", "/v1/sessions", { title: "Faults", mode })).body.id;
  const key = { "idempotency-key": "only" };
  const runId = (await insist(caller, "POST", `/v1/sessions/${sessionId}/runs`, { input }, key)).body.id;
  return { sessionId, runId };
}

/** Plays one run from the person's side, and gives everything that they saw and were promised. */
export async function playRun(caller, random) {
  const list = (length, make) => Array.from({ length }, make);
  const steps = list(random.between(1, 2), () => list(random.between(1, 2), () => random.between(0, 600)));
  const mode = random.chance(0.5) ? "guarded" : "default";
  const input = JSON.stringify({ steps, mode, delegates: random.chance(0.25) });
  const stopAfterMs = random.chance(0.15) ? random.between(0, 2000) : null;

  const { sessionId, runId, scheduleId } = random.chance(0.2)
    ? await beginBySchedule(caller, { input, mode }, random.chance(0.5))
    : await beginByHand(caller, { input, mode });
  const record = { sessionId, runId, mode, events: [], acknowledged: [], stoppedAt: null, drops: 0 };

  const decide = async (approvalId, decision) => {
    const { status, body } = await insist(caller, "POST", `/v1/runs/${runId}/approvals/${approvalId}`, { decision });
    if (status === 200) record.acknowledged.push({ approvalId, sent: decision, recorded: body.decision });
    else if (status !== 409) throw new Error(`A decision answered ${status}.`);
  };
  const stop = async () => {
    await sleep(stopAfterMs);
    await insist(caller, "POST", `/v1/runs/${runId}/stop`);
    record.stoppedAt = (
      await caller.query((sql) => sql`select last_event_id from holdpoint.sessions where id = ${sessionId}`)
    )[0].last_event_id;
  };

  const actions = stopAfterMs === null ? [] : [stop()];
  for await (const event of follow(caller, record)) {
    if (event.type !== eventType("approval.required")) continue;
    const decisions = list(random.between(1, 3), () => (random.chance(0.75) ? "once" : "deny"));
    const thought = sleep(event.data.tool === "request" ? random.between(0, HOLD_SECONDS * 3000) : 0);
    actions.push(...decisions.map((decision) => thought.then(() => decide(event.data.approval_id, decision))));
  }
  await Promise.all(actions);
  if (scheduleId) record.firings = await retireSchedule(caller, scheduleId);
  return record;
}

/** Yields the run's events to its end, dropping the stream now and then and resuming by id wherever it can. */
async function* follow({ origins, token, random }, record) {
  const { events } = record;
  while (!events.some(({ type }) => endsRun(type))) {
    const resume = { "last-event-id": String(events.at(-1)?.id ?? 0) };
    const path = `/v1/runs/${record.runId}/events`;
    const feed = await inTime((send) => apiClient(random.pick(origins), token, send).watch(path, resume));
    if (!feed) await sleep(RETRY_MS);
    const giveUp = setTimeout(() => feed?.close(), STREAM_TIMEOUT_MS);
    for await (const event of feed ?? []) {
      events.push(event);
      yield event;
      if (random.chance(0.03)) {
        record.drops++;
        break;
      }
    }
    clearTimeout(giveUp);
    await feed?.close();
  }
}
