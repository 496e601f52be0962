import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const TICK_MS = 10;

/** A process may end between being listed and being read. */
function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** The fields of /proc/PID/stat after the name, which may hold spaces. */
const statOf = (pid) => read(pid, "stat").split(") ").at(-1).split(" ").map(Number);

export function treeOf(root) {
  const parents = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => [Number(pid), statOf(pid)[1]]);
  const tree = [root];
  for (const pid of tree) tree.push(...parents.filter(([, parent]) => parent === pid).map(([child]) => child));
  return tree;
}

export function postgresTree(clusterFolder) {
  return treeOf(Number.parseInt(readFileSync(join(clusterFolder, "data", "postmaster.pid"), "utf8"), 10));
}

const total = (pids, of) => pids.reduce((sum, pid) => sum + (of(pid) || 0), 0);

export const cpuMs = (pids) => total(pids, (pid) => (statOf(pid)[11] + statOf(pid)[12]) * TICK_MS);

/** Proportional set size, which counts a shared page once. */
export const memoryMb = (pids) =>
  total(pids, (pid) => Number(/^Pss:\s+(\d+)/m.exec(read(pid, "smaps_rollup"))?.[1]) / 1024);

export const openFiles = (pids) => total(pids, (pid) => readdirSync(`/proc/${pid}/fd`).length);
