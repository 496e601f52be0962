import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";
import type { Duplex, Readable } from "node:stream";
import { codeOf } from "@/lib/base/plain-error";
import { limitScript } from "./limits";

export interface Watch {
  /** Aborting kills the command and all that it started. */
  signal: AbortSignal;
  /** Gets standard output and error in the order written. The command waits while this does. */
  onOutput(chunk: Buffer): Promise<void> | void;
}

/**
 * A shell that reads its command from standard input, which has no length limit and is not listed by `ps`. A command
 * that lacks its closing NUL was cut short, and does not run.
 */
export function shellWords(sandboxed: boolean): string[] {
  const script = `${limitScript(sandboxed)}; IFS= read -rd '' || exit; exec </dev/null; eval "$REPLY"`;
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

/** Feeds a started shell its command, and gives its exit status once it and its output have ended. */
export async function supervise(child: ChildProcess, command: string, kill: () => void, watch: Watch): Promise<number> {
  const exited = new Promise<number>((resolve, reject) => {
    child.once("error", reject);
    child.once("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  });
  if (child.pid === undefined) return exited;
  watch.signal.addEventListener("abort", kill);
  if (watch.signal.aborted) kill();
  else extraStream(child, 0).end(`${command}\0`);
  try {
    for await (const chunk of child.stdout as Readable) await watch.onOutput(chunk);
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
