import { writeFileSync } from "node:fs";
import { floor } from "./subjects/floor";
import { holdpoint } from "./subjects/holdpoint";
import { opencode } from "./subjects/opencode";
import { ratioChart } from "./support/chart";
import { median, percentile, printTable, rounded, timed } from "./support/figures";
import { memoryMb } from "./support/processes";
import { approveToNextRequest, firstToken, memoryPerWaitingRun, startAndStop, streamLoad } from "./support/trials";

const REPEATS = 3;
const WARM_UPS = 10;
const STREAM_SECONDS = 10;
const WAITING_RUNS = { Holdpoint: 5000, floor: 5000, opencode: 200 };

/** Each row's label, and Holdpoint's target as a multiple of the peer's figure. */
const ROWS = {
  start: ["Start to first answer, ms", 0.5],
  firstToken: ["Prompt to first token, ms", 0.5],
  nextRequest: ["Approve to next model request, ms", 1],
  commandStart: ["Approve to command start, ms", 3],
  commandDead: ["Stop to command dead, ms", 3],
  delay50: ["Token delay p99, 50 runs, ms", 0.1],
  delay200: ["Token delay p99, 200 runs, ms", 0.02],
  cpu: ["CPU per 1,000 tokens, 200 runs, ms", 0.5],
  databaseCpu: ["Postgres's CPU beside that, ms"],
  waiting: ["Memory per waiting run, KB", 0.02],
  memory: ["Memory after a first answer, MB", 0.75],
};
const VARIANTS = [
  { name: "With no sandbox", variables: { HOLDPOINT_SANDBOX: "off" } },
  { name: "With undo points", undo: true },
];

/** Subjects take turns within every round, so that the machine's moods fall on all alike. */
export async function sideBySide(model, { rounds, peer, chart }) {
  const subjects = [await holdpoint(model), await floor(model), ...(peer ? [await opencode(model, peer)] : [])];
  const variants = await Promise.all(VARIANTS.map((variant) => holdpoint(model, variant)));
  const everyone = [...subjects, ...variants];
  const samples = Object.fromEntries(Object.keys(ROWS).map((row) => [row, {}]));
  const keep = (row, { name }, value) => {
    samples[row][name] = [...(samples[row][name] ?? []), value];
  };
  const inTurns = async (times, trial, among = subjects) => {
    for (let round = 0; round < times; round++) for (const subject of among) await trial(subject);
  };

  try {
    await inTurns(REPEATS, async (subject) => {
      keep("start", subject, await timed(() => subject.start().then(() => firstToken(subject))));
      keep("memory", subject, memoryMb([...subject.pids(), ...subject.databasePids()]));
      await subject.stop();
    });

    await inTurns(1, (subject) => subject.start(), everyone);
    await inTurns(WARM_UPS, (subject) => approveToNextRequest(subject, model), everyone);
    const latencies = async (subject) => {
      keep("firstToken", subject, await firstToken(subject));
      keep("nextRequest", subject, await approveToNextRequest(subject, model));
      const { start, stop } = await startAndStop(subject);
      keep("commandStart", subject, start);
      keep("commandDead", subject, stop);
    };
    await inTurns(rounds, latencies, everyone);
    await inTurns(1, (subject) => subject.stop(), variants);

    // Unmeasured, so that no subject is timed while its streaming code is being compiled.
    await inTurns(1, (subject) => streamLoad(subject, 50, 3));
    await inTurns(REPEATS, async (subject) =>
      keep("delay50", subject, (await streamLoad(subject, 50, STREAM_SECONDS)).p99),
    );
    await inTurns(REPEATS, async (subject) => {
      const { p99, cpu, databaseCpu } = await streamLoad(subject, 200, STREAM_SECONDS);
      keep("delay200", subject, p99);
      keep("cpu", subject, cpu);
      if (databaseCpu) keep("databaseCpu", subject, databaseCpu);
    });
    await inTurns(1, (subject) => subject.stop());

    // Afresh, or memory left over from the load above would hide any growth.
    await inTurns(1, async (subject) => {
      await subject.start();
      keep("waiting", subject, await memoryPerWaitingRun(subject, WAITING_RUNS[subject.name]));
      await subject.stop();
    });
  } finally {
    await inTurns(1, (subject) => subject.remove(), everyone);
  }
  report(samples, chart);
}

function report(samples, chartPath) {
  const cell = (values = []) =>
    values.length > REPEATS
      ? `${rounded(median(values))} (${rounded(percentile(values, 0.99))})`
      : rounded(median(values));
  const rows = Object.entries(ROWS).map(([row, [label, target]]) => {
    const { Holdpoint, floor, opencode } = samples[row];
    return {
      label,
      target,
      ratio: opencode && median(Holdpoint) / median(opencode),
      cells: [Holdpoint, opencode, floor].map(cell),
    };
  });
  const verdict = ({ ratio, target }) =>
    ratio === undefined ? ["", ""] : [`${rounded(ratio)}×`, `${target}× ${ratio <= target ? "met" : "missed"}`];
  printTable(
    "Side by side: median (p99)",
    ["", "Holdpoint", "opencode", "Floor", "Ratio", "Target"],
    rows.map((row) => [row.label, ...row.cells, ...verdict(row)]),
  );
  printTable(
    "Holdpoint set up otherwise",
    ["", ...VARIANTS.map(({ name }) => name)],
    ["nextRequest", "commandStart"].map((row) => [
      ROWS[row][0],
      ...VARIANTS.map(({ name }) => cell(samples[row][name])),
    ]),
  );
  if (chartPath) writeFileSync(chartPath, ratioChart(rows.filter(({ ratio }) => ratio !== undefined)));
}
