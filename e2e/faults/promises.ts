import { isDeepStrictEqual } from "node:util";
import { endsRun } from "@/lib/protocol/events";
import { eventType, payloadsOf } from "@/lib/services/testing/event-feed";
import { applyEvents, EMPTY_TRANSCRIPT } from "@/lib/transcript/transcript";
import { FILES_EACH } from "./person";
import { brokenRequestPromises } from "./requests";
import { brokenSchedulePromises } from "./schedules";

/** Pruning deltas moves where a message begins, and nothing else. */
const transcriptOf = (events) =>
  applyEvents(EMPTY_TRANSCRIPT, events).items.map(({ eventId: _place, ...item }) => item);

/** Puts the calls of subagents among their parent's, so that the same promises are checked of them. */
export const withSubagentsCalls = (events) =>
  events.map((event) =>
    event.type === eventType("task.event") && event.data.type.startsWith("tool.")
      ? { id: event.id, ...event.data }
      : event,
  );

/**
 * Yields each promise that one run broke. `record` is what its person saw; `stored` and `callIds` are from the database;
 * `effects` are the marks that its commands left on disk, `files` the names in its workspace, and `received` the requests
 * that reached the server.
 */
export function* brokenPromises({ record, stored: log, callIds, liveTasks, effects, files, received }) {
  const stored = withSubagentsCalls(log);
  if (liveTasks > 0) yield "a subagent outlived its parent";
  yield* checkEndings(stored, callIds);
  if (new Set(effects).size < effects.length) yield "a command ran twice";
  const isGuarded = record.mode === "guarded";
  if (isGuarded) yield* checkLandings(stored, files);
  yield* checkEffects(
    record,
    stored,
    isGuarded ? files.filter((name) => name.startsWith("held-")).map(markIn) : effects,
  );
  yield* brokenRequestPromises(record, stored, received);
  if (record.firings) yield* brokenSchedulePromises(record);
  yield* checkStream(record.events);
  if (!isDeepStrictEqual(transcriptOf(record.events), transcriptOf(log)))
    yield "the client's transcript is not the stored one";
  const startedLate = stored.some(
    ({ id, type }) => type === eventType("tool.started") && id > (record.stoppedAt ?? Infinity),
  );
  if (startedLate) yield "a call started after Stop was acknowledged";
}

function* checkEndings(stored, callIds) {
  const ends = stored.filter(({ type }) => endsRun(type));
  if (ends.length !== 1 || ends[0] !== stored.at(-1)) yield `the run has ${ends.length} ends, or events after its end`;
  if (ends[0]?.type === eventType("run.failed")) yield `the run failed: ${ends[0].data.error}`;
  const results = payloadsOf(stored, "tool.completed").map(({ call_id }) => call_id);
  if (payloadsOf(stored, "tool.completed").some(({ name, status }) => name === "task" && status === "error"))
    yield "a subagent failed";
  if (!isDeepStrictEqual(results.toSorted(), callIds.toSorted())) yield "a call has no result, or more than one";
}

const markIn = (text) => /[\da-f]{8}-[\da-f-]{27}/.exec(text)?.[0];

function* checkLandings(stored, files) {
  const statuses = new Map(payloadsOf(stored, "tool.completed").map(({ call_id, status }) => [call_id, status]));
  let accounted = 0;
  for (const started of payloadsOf(stored, "tool.started").filter(({ name }) => name === "shell")) {
    const count = files.filter((name) => markIn(name) === markIn(started.arguments.command)).length;
    const status = statuses.get(started.call_id);
    if (count !== (status === "ok" ? FILES_EACH : 0)) yield `${count} files landed of a call that ended ${status}`;
    accounted += count;
  }
  if (accounted < files.length) yield "the workspace has a file that no call made";
}

/** In guarded mode a command counts as run once its held changes have landed. */
function* checkEffects({ acknowledged, stoppedAt }, stored, effects) {
  const requests = payloadsOf(stored, "approval.required");
  const wasStopped = stored.at(-1).type === eventType("run.stopped");
  if (wasStopped && stored.at(-1).data.reason === "user" && stoppedAt === null)
    yield "a user was blamed who sent no Stop";
  if (effects.some((mark) => !requests.some(({ command }) => command.includes(mark))))
    yield "a command ran without being asked about";

  for (const { approval_id, call_id, command, tool, staged } of requests) {
    const answers = acknowledged.filter(({ approvalId }) => approvalId === approval_id);
    const decided = payloadsOf(stored, "approval.decided").filter((event) => event.approval_id === approval_id);
    const decision = decided[0]?.decision;
    const status = payloadsOf(stored, "tool.completed").find((result) => result.call_id === call_id)?.status;
    const ran = effects.some((mark) => command.includes(mark));
    const approved = decision === "once" && answers.some(({ sent }) => sent === "once");

    if (decided.length > 1 || answers.some(({ recorded }) => recorded !== decision))
      yield "an acknowledged decision did not stand";
    if (tool === "request") continue;
    if (ran && !approved) yield "a command ran unapproved, or after its denial";
    if (status === "ok" && !ran) yield "a command was reported as run, and was not";
    // A command can be cut short, but a landing is always finished.
    const expected = !approved ? ["denied"] : staged ? ["ok"] : ["ok", "interrupted"];
    if (!expected.includes(status) && !(wasStopped && status === "cancelled"))
      yield `a call decided ${decision} ended ${status}`;
  }
}

function* checkStream(events) {
  if (events.some(({ id }, at) => at > 0 && id <= events[at - 1].id)) yield "event ids did not rise";
  const finished = new Set();
  const streamed = new Map();
  for (const { type, data } of events) {
    const subject = data.message_id ?? data.call_id;
    if (subject && finished.has(subject)) yield `${type} came after its message or call was complete`;
    if (type === eventType("message.delta")) streamed.set(subject, (streamed.get(subject) ?? "") + data.text);
    if (type === eventType("message.completed") && (streamed.get(subject) ?? data.text) !== data.text)
      yield "streamed text was lost or doubled";
    if (type === eventType("message.completed") || type === eventType("tool.completed")) finished.add(subject);
  }
}
