import { writeFileSync } from "node:fs";
import { floor } from "./subjects/floor";
import { holdpoint, type Variant } from "./subjects/holdpoint";
import { opencode } from "./subjects/opencode";
import type { Subject } from "./subjects/subject";
import { ratioChart } from "./support/chart";
import { median, percentile, printTable, rounded, timed } from "./support/figures";
import type { Model } from "./support/model";
import { memoryMb } from "./support/processes";
import {
  approveToNextRequest,
  firstToken,
  landToNextRequest,
  memoryPerWaitingRun,
  startAndStop,
  streamLoad,
} from "./support/trials";

export const PARTS = ["start", "latency", "load", "waiting"] as const;

const REPEATS = 3;
const WARM_UPS = 10;
const STREAM_SECONDS = 10;
const WAITING_RUNS = 5000;
const PEER_WAITING_RUNS = 200;

/** Each row's label, and Holdpoint's target as a multiple of the peer's figure, or of the floor's where the peer's swings too much. */
const ROWS = {
  start: { label: "Start to first answer, ms", target: 0.33 },
  firstToken: { label: "Prompt to first token, ms", target: 0.5 },
  nextRequest: { label: "Approve to next model request, ms", target: 1.25 },
  held: { label: "The same, for a held change set, ms", target: 0.75 },
  commandStart: { label: "Approve to command start, ms", target: 3 },
  commandDead: { label: "Stop to command dead, ms", target: 2 },
  delay50: { label: "Token delay p99, 50 runs, ms", target: 2, ofFloor: true },
  delay200: { label: "Token delay p99, 200 runs, ms", target: 1, ofFloor: true },
  cpu: { label: "CPU per 1,000 tokens, 200 runs, ms", target: 0.5 },
  databaseCpu: { label: "Postgres's CPU beside that, ms", target: null },
  waiting: { label: "Memory per waiting run, KB", target: 0.01 },
  memory: { label: "Memory after a first answer, MB", target: 0.45 },
};
const VARIANTS: Variant[] = [
  { name: "With no sandbox", variables: { HOLDPOINT_SANDBOX: "off" } },
  { name: "With undo points", undo: true },
];

interface Sample {
  row: keyof typeof ROWS;
  subject: string;
  value: number;
}

/** Subjects take turns within every round, so that the machine's moods fall on all alike. */
export async function sideBySide(
  model: Model,
  { rounds, parts, peer, chart }: { rounds: number; parts: string[]; peer?: string; chart?: string },
): Promise<void> {
  const own = await holdpoint(model);
  const subjects = [own, await floor(model), ...(peer ? [await opencode(model, peer)] : [])];
  const variants = await Promise.all(VARIANTS.map((variant) => holdpoint(model, variant)));
  const everyone = [...subjects, ...variants];
  const samples: Sample[] = [];
  const keep = (row: Sample["row"], { name }: Subject, value: number) => samples.push({ row, subject: name, value });
  const inTurns = async (times: number, trial: (subject: Subject) => Promise<unknown>, among = subjects) => {
    for (let round = 0; round < times; round++) for (const subject of among) await trial(subject);
  };

  const measure = {
    async start() {
      await inTurns(REPEATS, async (subject) => {
        keep("start", subject, await timed(() => subject.start().then(() => firstToken(subject))));
        keep("memory", subject, memoryMb([...subject.pids(), ...subject.databasePids()]));
        await subject.stop();
      });
    },
    async latency() {
      await inTurns(1, (subject) => subject.start(), everyone);
      await inTurns(WARM_UPS, (subject) => approveToNextRequest(subject, model), everyone);
      const latencies = async (subject: Subject) => {
        keep("firstToken", subject, await firstToken(subject));
        const nextRequest = await approveToNextRequest(subject, model);
        keep("nextRequest", subject, nextRequest);
        // The others can only ask before they run.
        keep("held", subject, subject === own ? await landToNextRequest(own, model) : nextRequest);
        const { start, stop } = await startAndStop(subject);
        keep("commandStart", subject, start);
        keep("commandDead", subject, stop);
      };
      await inTurns(rounds, latencies, everyone);
      await inTurns(1, (subject) => subject.stop(), everyone);
    },
    async load() {
      await inTurns(1, (subject) => subject.start());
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
    },
    async waiting() {
      // Afresh, or memory left over from the load above would hide any growth.
      await inTurns(1, async (subject) => {
        await subject.start();
        keep(
          "waiting",
          subject,
          await memoryPerWaitingRun(subject, subject.name === "opencode" ? PEER_WAITING_RUNS : WAITING_RUNS),
        );
        await subject.stop();
      });
    },
  };

  try {
    for (const part of PARTS.filter((name) => parts.includes(name))) {
      console.log(`Measured ${part} in ${rounded((await timed(measure[part])) / 1000)} s.`);
    }
  } finally {
    await inTurns(1, (subject) => subject.remove(), everyone);
  }
  report(samples, chart);
}

function report(samples: Sample[], chartPath?: string): void {
  const valuesOf = (row: string, subject: string) =>
    samples.filter((sample) => sample.row === row && sample.subject === subject).map(({ value }) => value);
  const cell = (values: number[]) =>
    values.length > REPEATS
      ? `${rounded(median(values))} (${rounded(percentile(values, 0.99))})`
      : rounded(median(values));
  const times = (ratio: number) => (Number.isFinite(ratio) ? `${rounded(ratio)}×` : "");
  const rows = Object.entries(ROWS).map(([row, aim]) => {
    const [own, peer, least] = [valuesOf(row, "Holdpoint"), valuesOf(row, "opencode"), valuesOf(row, "floor")];
    // NaN where the peer was not measured.
    const ratio = median(own) / median(peer);
    const target = aim.target === null ? "" : `${aim.target}× ${"ofFloor" in aim ? "the floor" : "opencode"}`;
    const ratios = [ratio, median(own) / median(least)].map(times);
    return { label: aim.label, ratio, cells: [...[own, peer, least].map(cell), ...ratios, target] };
  });
  printTable(
    "Side by side: median (p99)",
    ["", "Holdpoint", "opencode", "Floor", "To opencode", "To the floor", "Target"],
    rows.map(({ label, cells }) => [label, ...cells]),
  );
  printTable(
    "Holdpoint set up otherwise",
    ["", ...VARIANTS.map(({ name }) => name)],
    (["nextRequest", "commandStart"] as const).map((row) => [
      ROWS[row].label,
      ...VARIANTS.map(({ name }) => cell(valuesOf(row, name))),
    ]),
  );
  if (chartPath) writeFileSync(chartPath, ratioChart(rows.filter(({ ratio }) => !Number.isNaN(ratio))));
}
