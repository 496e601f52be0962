import { readdirSync, readFileSync } from "node:fs";

/** A `sleep` that can be told from every other process on the machine. */
export function markedSleep(): { command: string; count(): number } {
  const seconds = `300.${Math.random().toFixed(12).slice(2)}`;
  const isIt = (pid: string): boolean => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { command: `sleep ${seconds}`, count: () => readdirSync("/proc").filter(isIt).length };
}
