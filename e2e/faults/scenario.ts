import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { retryWhileDatabaseDown } from "@/db/client";
import { withConnection } from "@/db/connect";
import { startScriptedServer } from "@/lib/model/testing/scripted-server";
import { eventType } from "@/lib/services/testing/event-feed";
import { insist } from "./client";
import { FAULTS, Fleet } from "./fleet";
import { playRun, scriptedAgent } from "./person";
import { brokenPromises, withSubagentsCalls } from "./promises";
import { seeded } from "./random";
import { HOLD_SECONDS, startCountingServer } from "./requests";

const AT_ONCE = 20;

/** Plays `runs` runs while `faults` faults strike, and then checks every promise. */
export async function runFaultTest({ seed, runs, faults }) {
  const model = await startScriptedServer();
  const server = await startCountingServer(seeded(`${seed} server`));
  model.respond((request) => scriptedAgent(request, server));
  const fleet = await Fleet.start(model.variables);
  const { home, variables } = fleet.installation;
  const violations = [];
  let records;
  try {
    const caller = {
      origins: fleet.origins,
      token: variables.HOLDPOINT_API_KEY,
      random: seeded(`${seed} client`),
      query: (ask) => retryWhileDatabaseDown(() => withConnection(fleet.databaseUrl, ask)),
    };
    await insist(caller, "PATCH", "/v1/settings", {
      max_active_runs_per_user: AT_ONCE,
      request_hold_seconds: HOLD_SECONDS,
    });
    await insist(caller, "POST", "/v1/connections", { name: "counter", kind: "http", url: server.url });
    await insist(caller, "POST", "/v1/rules", { scope: "team", action: "ask", tool: "write", pattern: "held-*" });
    records = await playUnderFaults(fleet, caller, { seed, runs, faults });
    const received = server.seen.map(({ url }) => server.url + url);
    await withConnection(fleet.databaseUrl, async (sql) => {
      for (const record of records) {
        const broken = brokenPromises({ record, received, ...(await storedFacts(sql, home, record)) });
        for (const promise of new Set(broken)) violations.push(`run ${record.runId}: ${promise}`);
      }
    });
    if (!(await insist(caller, "GET", "/v1/audit/verify")).body.ok) violations.push("the audit chain is broken");
    violations.push(...fleet.deaths.map((output) => `a process died by itself: ${output}`));
    violations.push(...model.refusals.map((reason) => `the model was sent a bad history: ${reason}`));
  } finally {
    await fleet.stop();
    await model.close();
    server.close();
  }
  violations.push(...processesMentioning(home).map((line) => `a process is left: ${line}`));
  return { violations, tally: tally(records) };
}

async function playUnderFaults(fleet, caller, { seed, runs, faults }) {
  const records = [];
  let [begun, struck] = [0, 0];
  // Runs and faults keep pace with each other, so that every fault meets runs in flight.
  const play = async () => {
    while (begun < runs) {
      if (begun >= ((struck + 1) * runs) / (faults + 1) + AT_ONCE / 2) await sleep(50);
      else records.push(await playRun(caller, seeded(`${seed} run ${begun++}`)));
    }
  };
  const strike = async () => {
    const random = seeded(`${seed} faults`);
    for (let deck = []; struck < faults; struck++) {
      while (records.length < ((struck + 1) * Math.max(runs - AT_ONCE, 1)) / (faults + 1) - AT_ONCE / 2)
        await sleep(50);
      await sleep(random.between(200, 1200));
      if (deck.length === 0) deck = random.shuffle(FAULTS);
      await fleet.inflict(deck.pop(), random);
    }
  };
  await Promise.all([strike(), ...Array.from({ length: AT_ONCE }, play)]);
  await fleet.heal();
  return records;
}

async function storedFacts(sql, home, { sessionId, runId, mode }) {
  const stored = await sql`
    select id, type, data from holdpoint.events where session_id = ${sessionId} and run_id = ${runId} order by id`;
  const calls = await sql`select id from holdpoint.calls where session_id = ${sessionId}`;
  const live = await sql`select from holdpoint.runs where parent_id = ${runId} and ended_at is null`;
  const workspace = join(home, "sessions", sessionId, "workspace");
  const path = join(workspace, mode === "guarded" ? "../home" : ".", "effects");
  const effects = existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];
  const files = existsSync(workspace) ? readdirSync(workspace).filter((name) => name !== "uploads") : [];
  return { stored: [...stored], callIds: calls.map(({ id }) => id), liveTasks: live.length, effects, files };
}

/** A sandbox and Postgres both name the home folder on their command lines. */
function processesMentioning(home) {
  const all = execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" });
  return all.split("\n").filter((line) => line.includes(home));
}

function tally(records) {
  const counts = {};
  const add = (name, amount = 1) => {
    counts[name] = (counts[name] ?? 0) + amount;
  };
  for (const { events, acknowledged, drops, firings } of records) {
    if (firings) add(`schedules fired by ${firings[0].cause}`);
    add("decisions acknowledged", acknowledged.length);
    add("streams dropped", drops);
    for (const { type, data } of withSubagentsCalls(events)) {
      if (data.details?.effects) add("change sets landed");
      if (data.staged) add("change sets held");
      if (data.name === "request" && data.output?.includes("has now sent it")) add("requests sent after their hold");
      if (type === eventType("tool.completed"))
        add(`${{ request: "requests", task: "subagents" }[data.name] ?? "calls"} ${data.status}`);
      else if (type === eventType("run.stopped")) add(`run.stopped ${data.reason}`);
      else if (["run.completed", "run.failed", "run.interrupted"].map(eventType).includes(type)) add(type);
    }
  }
  return counts;
}
