import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setVariables } from "@/lib/base/config";
import { contextWith } from "@/lib/policy/testing/judging";
import type { PolicyContext } from "@/lib/policy/types";
import { runCommand } from "@/lib/sandbox/command";
import { HostGuard } from "@/lib/sandbox/host-guard";
import { sandboxStatus } from "@/lib/sandbox/status";
import { median } from "./support/figures";
import { PAUSE_MS } from "./support/trials";

const ROUNDS = 41;
const FILES = 10_000;

const base = realpathSync(mkdtempSync(join(tmpdir(), "holdpoint-bench-")));
const root = join(base, "workspace");
setVariables({ HOLDPOINT_HOME: join(base, "data"), HOLDPOINT_SANDBOX: "required" });

interface Sample {
  start: number;
  kill: number;
}

/** Milliseconds until the command's first output, and from a kill until nothing of it is left. */
async function timeCommand(policy: PolicyContext, connected: boolean): Promise<Sample> {
  const killer = new AbortController();
  const plan = {
    command: "setsid sleep 60 & echo started; wait",
    workspace: { root, mountedAt: "/workspace", writable: connected },
    sessionFolder: base,
    sessionFiles: connected ? ("writable" as const) : ("readable" as const),
    policy,
    guard: connected ? new HostGuard(async () => policy, []) : null,
    addedFolders: [],
    otherWorkspaces: [],
    variables: {},
    gitSettings: {},
  };
  await sleep(PAUSE_MS);
  const asked = performance.now();
  let started = Number.NaN;
  const onOutput = (chunk: unknown) => {
    if (String(chunk) !== "started\n") throw new Error(`The command printed ${chunk}`);
    started = performance.now();
    killer.abort();
  };
  await runCommand(plan, { signal: killer.signal, onOutput });
  return { start: started - asked, kill: performance.now() - started };
}

async function report(label: string, rules: string[], connected = true): Promise<void> {
  const samples: Sample[] = [];
  for (let round = 0; round < ROUNDS; round++) samples.push(await timeCommand(contextWith(rules), connected));
  const middle = (key: keyof Sample) => median(samples.map((sample) => sample[key])).toFixed(1);
  console.log(`${label}: start ${middle("start")} ms, kill ${middle("kill")} ms (medians of ${ROUNDS})`);
}

try {
  for (const folder of ["home", "tmp", "workspace"]) mkdirSync(join(base, folder));
  for (let index = 0; index < FILES; index++) {
    mkdirSync(join(root, `part-${index % 500}`), { recursive: true });
    writeFileSync(join(root, `part-${index % 500}`, `file-${index}.ts`), "");
  }
  writeFileSync(join(root, ".env"), "");
  const { limits } = await sandboxStatus();
  console.log(
    `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[0]}; ${limits.join(", ")}`,
  );
  await report("With the proxy", []);
  await report("Read-only", [], false);
  await report(`A path rule over ${FILES} files`, ["deny read .env"]);
} finally {
  rmSync(base, { recursive: true, force: true });
}
