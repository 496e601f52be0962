// What guarded mode costs.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type HoldpointSubject, withHoldpoint } from "./subjects/holdpoint";
import type { Chat } from "./subjects/subject";
import { median, printTable, type Row, rounded, timed } from "./support/figures";
import type { Model } from "./support/model";
import { PAUSE_MS } from "./support/trials";

const WARM_UPS = 5;
const MOST_UNWRITTEN_KB = 20_000;
const INSTALLED_FILES = 30_000;

async function turn(chat: Chat, command: string): Promise<number> {
  await sleep(PAUSE_MS);
  return timed(() => Promise.all([once(chat, "idle"), chat.prompt(`run ${command}`)]));
}

/** Or the files that were just made would be written out during the measurement. */
async function diskAtRest(): Promise<void> {
  const unwritten = (): number => Number(/^Dirty: +(\d+)/m.exec(readFileSync("/proc/meminfo", "utf8"))?.[1]);
  while (unwritten() > MOST_UNWRITTEN_KB) await sleep(1000);
}

function fill(folder: string, from: number, to: number): void {
  for (let index = from; index < to; index++) {
    const parent = join(folder, "src", `package-${Math.floor(index / 1000)}`, `part-${index % 100}`);
    mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `file-${index}.js`), `export const value = ${index};\n`.repeat(40));
  }
}

export function staging(model: Model, { rounds }: { rounds: number }): Promise<void> {
  return withHoldpoint(model, async (subject) => {
    const open = (mode: string): Promise<Chat> => subject.openChat({ mode, workspace_id: subject.workspaceId });
    await oneFile(subject, open, rounds);
  });
}

export const landing = (model: Model): Promise<void> => withHoldpoint(model, install);

/** The two modes take turns, in one repository that grows. Undo points are on for guarded mode alone. */
async function oneFile(
  subject: HoldpointSubject,
  open: (mode: string) => Promise<Chat>,
  rounds: number,
): Promise<void> {
  const rows: Row[] = [];
  let files = 0;
  for (const size of [1000, 10_000, 100_000]) {
    fill(subject.folder, files, size);
    files = size;
    const identity = "-c user.name=Bench -c user.email=bench@example.com -c gc.auto=0";
    execFileSync("sh", ["-c", `git add -A && git ${identity} commit -qm Grow`], { cwd: subject.folder });
    await diskAtRest();
    const times = { auto: [] as number[], guarded: [] as number[] };
    for (let round = -WARM_UPS; round < rounds; round++) {
      for (const mode of ["auto", "guarded"] as const) {
        await subject.http.call("PATCH", "/v1/settings", { undo_points: mode === "guarded" });
        const chat = await open(mode);
        const took = await turn(chat, `echo // ${size} ${round} ${mode} >> src/package-0/part-0/file-0.js`);
        if (round >= 0) times[mode].push(took);
        chat.close();
      }
    }
    const [auto, guarded] = [median(times.auto), median(times.guarded)];
    rows.push([size, auto, guarded, guarded - auto].map(rounded));
  }
  printTable("A turn whose command changes one file: median, ms", ["Files", "Auto", "Guarded", "More"], rows);
}

/** npm installs one local package. Landing is all that lies between npm's end and the run's. */
async function install(subject: HoldpointSubject): Promise<void> {
  const rows: Row[] = [];
  const source = join(subject.installation.home, "bench", "package");
  fill(source, 0, INSTALLED_FILES);
  writeFileSync(join(source, "package.json"), JSON.stringify({ name: "large", version: "1.0.0" }));
  for (let round = 0; round < 3; round++) {
    const chat = await subject.openChat({ mode: "guarded" });
    await turn(chat, "echo {} > package.json");
    const session = join(subject.installation.home, "sessions", chat.id);
    execFileSync("sh", ["-c", 'tar czf "$0" package', join(session, "home", "large.tgz")], {
      cwd: join(source, ".."),
    });
    await diskAtRest();
    await turn(chat, "date +%s%3N > ~/began; npm install --offline --no-audit ~/large.tgz; date +%s%3N > ~/ended");
    const landed = Date.now();
    const [began = 0, ended = 0] = ["began", "ended"].map((name) => Number(readFileSync(join(session, "home", name))));
    if (readdirSync(join(session, "workspace/node_modules/large/src")).length !== INSTALLED_FILES / 1000)
      throw new Error("The install did not land.");
    rows.push([ended - began, landed - ended, (100 * (landed - ended)) / (ended - began)].map(rounded));
    chat.close();
  }
  printTable(`An install of ${rounded(INSTALLED_FILES)} files`, ["npm, ms", "Landing, ms", "%"], rows);
}
