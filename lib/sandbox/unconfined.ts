import { spawn } from "node:child_process";
import type { Variables } from "./environment";
import { shellWords, signalIfAlive, supervise, THROUGH_PIPE, type Watch } from "./supervise";

/** How long leftovers may hold the output open after the command itself has ended. */
const GRACE_MS = 1000;

/** Descriptor 3 closes when this process dies, however it dies, and the watcher then kills the whole group. */
const LAUNCH = `
  trap '' TERM
  { read -r -u 3; kill -KILL 0; } >/dev/null 2>&1 &
  ${THROUGH_PIPE} 3<&-
  trap - TERM
  exec "$@"`;

/** Runs a command with no sandbox. Only its process group can be reached to end it. */
export function runUnconfined(
  command: string,
  place: { cwd: string; variables: Variables },
  watch: Watch,
): Promise<number> {
  const child = spawn("bash", ["--norc", "-c", LAUNCH, "bash", ...shellWords(false)], {
    cwd: place.cwd,
    env: place.variables as NodeJS.ProcessEnv,
    stdio: ["pipe", "pipe", "ignore", "pipe"],
    detached: true,
  });
  const signalGroup = (signal: NodeJS.Signals): void => {
    if (child.pid) signalIfAlive(-child.pid, signal);
  };
  let grace: NodeJS.Timeout | undefined;
  child.once("exit", () => {
    // The relay ignores SIGTERM, so it still passes on the last of the output.
    signalGroup("SIGTERM");
    grace = setTimeout(() => signalGroup("SIGKILL"), GRACE_MS);
  });
  return supervise(child, command, () => signalGroup("SIGKILL"), watch).finally(() => clearTimeout(grace));
}
