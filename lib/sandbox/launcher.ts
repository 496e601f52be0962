import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { singleton } from "@/lib/base/singleton";
import { extraStream, shellWords, THROUGH_PIPE } from "./supervise";

export const OPTIONS_FD = 3;
export const INFO_FD = 4;
/** Long enough for the command that took the last spare to have a head start. */
const RENEW_AFTER_MS = 50;

/** Each step replaces the one before, so bubblewrap is this process's own child and dies with it. */
const LAUNCH = `${THROUGH_PIPE}; IFS= read -r group && read -ra enter || exit
  [ -z "$group" ] || echo 0 >"$group" || exit; exec "\${enter[@]}" "$@"`;

/** A shell that waits to be told which control group and network to join, and then becomes bubblewrap. */
function startShell(descriptors: number[]): ChildProcess {
  // Options go through a pipe, because they hold secrets and a command line is public.
  const words = ["bwrap", "--args", String(OPTIONS_FD), ...shellWords(true)];
  return spawn("bash", ["--norc", "-c", LAUNCH, "bash", ...words], {
    cwd: "/",
    env: { PATH: process.env.PATH, NODE_ENV: "production" },
    stdio: ["pipe", "pipe", "ignore", "pipe", "pipe", ...descriptors],
    detached: true,
  });
}

/** Starting that shell is a third of a sandbox's cost, so one is kept ready. It ends when this process's pipes close. */
const spare = singleton("spare launcher", (): { shell?: ChildProcess; renewal?: NodeJS.Timeout } => ({}));

function keepAlive(shell: ChildProcess, how: "ref" | "unref"): void {
  shell[how]();
  for (const stream of shell.stdio) (stream as Socket | null)?.[how]();
}

function renewSpare(): void {
  const shell = startShell([]).on("error", () => {});
  if (shell.pid === undefined) return;
  keepAlive(shell, "unref");
  spare().shell = shell;
}

function takeSpare(): ChildProcess | null {
  const { shell, renewal } = spare();
  clearTimeout(renewal);
  Object.assign(spare(), { shell: undefined, renewal: setTimeout(renewSpare, RENEW_AFTER_MS).unref() });
  if (!shell || shell.exitCode !== null || shell.signalCode !== null) return null;
  keepAlive(shell, "ref");
  return shell;
}

/** Starts bubblewrap, which then waits for its options. It finds `descriptors` numbered from INFO_FD + 1. */
export function launch(controlGroup: string, enterNetwork: string[], descriptors: number[]): ChildProcess {
  const shell = (descriptors.length === 0 && takeSpare()) || startShell(descriptors);
  if (shell.pid !== undefined) extraStream(shell, 0).write(`${controlGroup}\n${enterNetwork.join(" ")}\n`);
  return shell;
}
