import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { totalmem } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { log } from "@/lib/base/log";
import { codeOf } from "@/lib/base/plain-error";
import { singleton } from "@/lib/base/singleton";

const GIB = 1024 ** 3;
const FILE_GIB = 8;
const MAX_PROCESSES = 1024;
const GROUP_PREFIX = "holdpoint-";

/** Half the machine, but room for a Node or Java heap on a small one. */
const memoryGib = (): number =>
  Math.max(2, Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 / GIB));

const isRoot = (): boolean => process.getuid?.() === 0;

/**
 * Bash that sets the limits. Memory is limited as data and not as address space, which Node reserves by the terabyte.
 * Outside a sandbox the process limit would count all that the server's user runs, so it is left alone.
 */
export function limitScript(sandboxed: boolean): string {
  const kib = (gib: number): number => (gib * GIB) / 1024;
  const limits = [
    "-c 0",
    `-f ${kib(FILE_GIB)}`,
    `-d ${kib(memoryGib())}`,
    ...(sandboxed ? [`-u ${MAX_PROCESSES}`] : []),
  ];
  // One at a time, since a limit that the machine already sets lower is refused.
  return `{ ${limits.map((limit) => `ulimit ${limit};`).join(" ")} } 2>/dev/null`;
}

export function describeLimits(sandboxed: boolean): string[] {
  const countsProcesses = sandboxed && (!isRoot() || parentGroup());
  return [
    ...(countsProcesses ? [`${MAX_PROCESSES} processes and threads a command`] : []),
    ...(process.platform === "linux" ? [`${memoryGib()} GiB of memory a process`] : []),
    `${FILE_GIB} GiB a file`,
  ];
}

/**
 * The kernel exempts root from `ulimit -u`, so root's commands are counted by a child of the server's own control
 * group. Only version 1 lets a group with processes in it have such children.
 */
const parentGroup = singleton("process group", (): string | false => {
  if (!isRoot()) return false;
  try {
    const own = /^\d+:pids:(.*)$/m.exec(readFileSync("/proc/self/cgroup", "utf8"))?.[1];
    if (!own) return false;
    const parent = join("/sys/fs/cgroup/pids", own);
    rmdirSync(makeGroup(parent));
    removeAbandonedGroups(parent);
    return parent;
  } catch (error) {
    log().debug({ error }, "cannot make a control group");
    return false;
  }
});

function makeGroup(parent: string): string {
  const group = join(parent, `${GROUP_PREFIX}${process.pid}-${randomUUID()}`);
  mkdirSync(group);
  writeFileSync(join(group, "pids.max"), String(MAX_PROCESSES));
  return group;
}

/** A worker that was killed could not remove its own. */
function removeAbandonedGroups(parent: string): void {
  const living = new Set(readdirSync("/proc"));
  for (const name of readdirSync(parent)) {
    if (name.startsWith(GROUP_PREFIX) && !living.has(name.split("-")[1] ?? "")) void removeGroup(join(parent, name));
  }
}

async function removeGroup(group: string): Promise<void> {
  // A group stays busy for a moment after its last process has closed its output.
  for (let delay = 5; delay < 5000; delay *= 2) {
    const failure = await rmdir(group).then(() => null, codeOf);
    if (failure !== "EBUSY") return;
    await pause(delay);
  }
}

export interface ControlGroup {
  /** A process joins by writing 0 here. */
  entrance: string;
  remove(): Promise<void>;
}

/** Null where `ulimit` does the counting, or nothing can. */
export function makeControlGroup(): ControlGroup | null {
  const parent = parentGroup();
  if (!parent) return null;
  const group = makeGroup(parent);
  return { entrance: join(group, "tasks"), remove: () => removeGroup(group) };
}
