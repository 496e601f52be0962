import type { ChildProcess } from "node:child_process";
import { closeSync, readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { shellWord } from "@/lib/text/shell-word";
import type { Variables } from "./environment";
import { launch } from "./launcher";
import { limitedGroup, outOfMemoryNote } from "./limits";
import { extraStream, shellWords, signalIfAlive, supervise, THROUGH_PIPE, type Watch } from "./supervise";

/** A word for bubblewrap, or what to hand over and name by its number: an open descriptor, a text or a file. */
export type MountWord = string | { fd: number } | { text: string } | { file: string };

export interface Jail {
  mounts: MountWord[];
  variables: Variables;
  cwd: string;
  /** The command prefix that enters a network namespace. With none, the command gets an empty network. */
  enterNetwork?: string[];
  /** The command prefix that mounts a stage, which `mounts` can then name. */
  mountStage?: string[];
  /** Is told the id that the sandbox's first process has on the server. */
  onStart?(firstProcess: number): void;
}

const OPTIONS_FD = 3;
const INFO_FD = 4;
const ISOLATION = "--unshare-all --unshare-user --die-with-parent --new-session --cap-drop ALL --clearenv".split(" ");

function optionsOf(jail: Jail, numberOf: (word: MountWord) => number): string[] {
  return [
    ...ISOLATION,
    ...(jail.enterNetwork ? ["--share-net"] : []),
    // Mounting made the server's user root, which the command should not seem to be.
    ...(jail.mountStage ? ["--uid", `${process.getuid?.()}`, "--gid", `${process.getgid?.()}`] : []),
    ...["--info-fd", String(INFO_FD), "--proc", "/proc", "--dev", "/dev"],
    ...jail.mounts.map((word) => (typeof word === "string" ? word : String(numberOf(word)))),
    ...["--remount-ro", "/", "--chdir", jail.cwd],
    ...Object.entries(jail.variables).flatMap(([name, value]) => ["--setenv", name, value]),
  ];
}

/** Null if the sandbox never started. */
function firstProcessOf(child: ChildProcess): Promise<number | null> {
  return new Promise((resolve) => {
    let info = "";
    extraStream(child, INFO_FD)
      .on("close", () => resolve(null))
      .on("data", (chunk) => {
        info += chunk;
        const pid = /"child-pid": (\d+)\D/.exec(info)?.[1];
        if (pid) resolve(Number(pid));
      });
  });
}

/**
 * Killing the sandbox's first process makes the kernel kill the rest, `setsid` or not, before bubblewrap exits.
 * Killing bubblewrap itself could orphan a sandbox that has not yet tied its life to it.
 */
function killerOf(child: ChildProcess, firstProcess: Promise<number | null>): () => void {
  return () =>
    void firstProcess.then((pid) => {
      if (pid && child.exitCode === null && child.signalCode === null) signalIfAlive(pid, "SIGKILL");
    });
}

/** When a command ends by itself, what it left running outlives bubblewrap by a moment, and could still write. */
async function leftoversGone(firstProcess: Promise<number | null>): Promise<void> {
  const pid = await firstProcess;
  const hasChildren = (): boolean => {
    try {
      return readFileSync(`/proc/${pid}/task/${pid}/children`).length > 0;
    } catch {
      return false;
    }
  };
  while (hasChildren()) await pause(1);
}

export function closeDescriptors(mounts: MountWord[]): void {
  for (const word of mounts) if (typeof word !== "string" && "fd" in word) closeSync(word.fd);
}

export async function runInJail(command: string, jail: Jail, watch: Watch): Promise<number> {
  const given = jail.mounts.filter((word) => typeof word !== "string");
  const [inherited, files] = [given.filter((word) => !("file" in word)), given.filter((word) => "file" in word)];
  const numbers = new Map<MountWord, number>(
    [...inherited, ...files].map((word, index) => [word, INFO_FD + 1 + index]),
  );
  const numberOf = (word: MountWord): number => numbers.get(word) as number;
  const options = optionsOf(jail, numberOf);
  if (options.some((option) => option.includes("\0"))) throw new Error("A sandbox option holds a NUL character.");
  // Options go through a pipe, because they hold secrets and a command line is public.
  const words = [
    ...(jail.enterNetwork ?? []),
    ...(jail.mountStage ?? []),
    "bwrap",
    "--args",
    String(OPTIONS_FD),
    ...shellWords(true),
  ];
  const group = limitedGroup();
  try {
    const script = [
      THROUGH_PIPE,
      ...group.entrances.map((entrance) => `echo 0 >${shellWord(entrance)} || exit`),
      // Each step replaces the one before, so bubblewrap is this process's own child and dies with it.
      ["exec", ...words.map(shellWord), ...files.map((word) => `${numberOf(word)}<${shellWord(word.file)}`)].join(" "),
    ];
    const child = launch(script.join("\n"), [
      "pipe",
      "pipe",
      ...inherited.map((word) => ("fd" in word ? word.fd : "pipe")),
    ]);
    if (child.pid === undefined) return await supervise(child, command, () => {}, watch);
    extraStream(child, OPTIONS_FD).end(`${options.join("\0")}\0`);
    for (const word of inherited) if ("text" in word) extraStream(child, numberOf(word)).end(word.text);
    const firstProcess = firstProcessOf(child);
    void firstProcess.then((pid) => pid && jail.onStart?.(pid));
    const exitCode = await supervise(child, command, killerOf(child, firstProcess), watch);
    if (jail.mountStage) await leftoversGone(firstProcess);
    return exitCode;
  } finally {
    const ranOut = group.ranOutOfMemory();
    group.remove();
    if (ranOut) await watch.onOutput(outOfMemoryNote());
  }
}
