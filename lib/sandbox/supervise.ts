import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";
import type { Duplex, Readable } from "node:stream";
import { codeOf, PlainError } from "@/lib/base/plain-error";
import { limitScript } from "./limits";

export interface Watch {
  /** Aborting kills the command and all that it started. */
  signal: AbortSignal;
  /** Gets standard output and error in the order written. The command waits while this does. */
  onOutput(chunk: Buffer): Promise<void> | void;
}

/** Whatever started the server may have left it descriptors, and those would lead out of the sandbox. */
const CLOSE_INHERITED = `for fd in /proc/self/fd/*; do fd=\${fd##*/}; ((fd < 3)) || exec {fd}>&-; done; unset fd`;

/**
 * A shell that prints a NUL and then reads its command from standard input, which has no length limit and is not listed
 * by `ps`. A command that lacks its closing NUL was cut short, and does not run.
 */
export function shellWords(sandboxed: boolean): string[] {
  const setUp = sandboxed ? `${CLOSE_INHERITED}; ${limitScript(true)}` : limitScript(false);
  const script = `${setUp}; printf '\\0'; IFS= read -rd '' || exit; exec </dev/null; eval "$REPLY"`;
  return ["bash", "--norc", "-c", script];
}

/** Node gives a child sockets, and `> /dev/stderr` cannot open one. This puts a real pipe between. */
export const THROUGH_PIPE = "exec > >(exec cat) 2>&1";

export function extraStream(child: ChildProcess, fd: number): Duplex {
  // A child that dies early breaks its streams, and its exit status says so.
  return (child.stdio[fd] as Duplex).on("error", () => {});
}

/** Signals a process, or a group when `pid` is negative, that may have ended already. */
export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    // macOS says EPERM of a group that holds only zombies.
    if (codeOf(error) !== "ESRCH" && codeOf(error) !== "EPERM") throw error;
  }
}

/**
 * The command is held back until its shell is ready. Only by then is the shell sure to die with this process, and
 * whatever was printed earlier is about setting it up.
 */
async function relay(output: AsyncIterable<Buffer>, begin: () => void, watch: Watch): Promise<void> {
  let complaint = "";
  let begun = false;
  for await (const chunk of output) {
    if (begun) {
      await watch.onOutput(chunk);
    } else if (chunk.includes(0)) {
      begun = true;
      begin();
    } else {
      complaint += chunk;
    }
  }
  if (!begun && !watch.signal.aborted) throw new PlainError(`The command could not be started. ${complaint}`.trim());
}

/** Feeds a started shell its command, and gives its exit status once it and its output have ended. */
export async function supervise(child: ChildProcess, command: string, kill: () => void, watch: Watch): Promise<number> {
  const exited = new Promise<number>((resolve, reject) => {
    child.once("error", reject);
    child.once("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  });
  if (child.pid === undefined) return exited;
  watch.signal.addEventListener("abort", kill);
  if (watch.signal.aborted) kill();
  const begin = (): void => void extraStream(child, 0).end(watch.signal.aborted ? "" : `${command}\0`);
  try {
    await relay(child.stdout as Readable, begin, watch);
    return await exited;
  } catch (error) {
    kill();
    await exited;
    throw error;
  } finally {
    watch.signal.removeEventListener("abort", kill);
    for (const stream of child.stdio) stream?.destroy();
  }
}
