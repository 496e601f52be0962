import { once } from "node:events";
import { chmodSync, mkdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { codeOf } from "@/lib/base/plain-error";
import { shellWord } from "@/lib/text/shell-word";
import { launch } from "./launcher";
import { extraStream } from "./supervise";

/** A folder that takes a command's writes in place of the workspace. It holds `lower`, `upper`, `work` and `merged`. */
export interface Stage {
  folder: string;
  /** By the clock that stamps files, which can lag behind `Date`. */
  madeAt: number;
}

/** Paths are relative to the stage, since overlayfs gives commas and colons in them a meaning. */
const LAYERS = {
  // Without `volatile`, unmounting would flush the whole disk.
  writable: "volatile,lowerdir=lower,upperdir=upper,workdir=work",
  readOnly: "lowerdir=upper:lower",
};

export function makeStage(folder: string, workspaceRoot: string): Stage {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of ["upper", "work", "merged"]) mkdirSync(join(/* turbopackIgnore: true */ folder, name));
  chmodSync(join(folder, "upper"), (statSync(workspaceRoot).mode & 0o777) | 0o700);
  symlinkSync(workspaceRoot, join(folder, "lower"));
  return { folder, madeAt: statSync(folder).ctimeMs };
}

export const mergedView = (folder: string): string => join(folder, "merged");

/**
 * The command prefix that mounts a stage where only the sandbox sees it. Bubblewrap's own `--overlay` is too new for
 * common systems, and cannot be volatile.
 */
export function mountingWords(folder: string, writable: boolean): string[] {
  const options = `userxattr,${writable ? LAYERS.writable : LAYERS.readOnly}`;
  const script = `cd "$0" && mount -nic -t overlay -o ${options} overlay merged && exec "$@"`;
  return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder];
}

/** Overlayfs leaves folders there that not even their owner may enter. */
export function removeWorkFolder(folder: string): void {
  try {
    for (const name of ["work", "work/incompat", "work/incompat/volatile"])
      chmodSync(join(folder, "work", name), 0o700);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
  rmSync(join(folder, "work"), { recursive: true, force: true });
}

/**
 * Says which entries of the upper folder carry one of overlayfs's attributes: `opaque` on a folder that was removed and
 * made again, `origin` on what was copied up. Node cannot read attributes, and GNU tar stars the entries that have one.
 */
export async function haveAttribute(
  folder: string,
  attribute: "opaque" | "origin",
  paths: Buffer[],
): Promise<boolean[]> {
  if (paths.length === 0) return [];
  const options = `--xattrs --xattrs-include=user.overlay.${attribute} --no-recursion --null -T - -cvvf /dev/null`;
  const tar = launch(`cd ${shellWord(join(folder, "upper"))} && exec tar ${options}`);
  // It rejects at once if the shell could not be started.
  const exited = once(tar, "exit");
  if (tar.pid === undefined) await exited;
  try {
    extraStream(tar, 0).end(Buffer.concat(paths.flatMap((path) => [path, Buffer.alloc(1)])));
    const [[exitCode], lines, complaint] = await Promise.all([
      exited,
      text(extraStream(tar, 1)),
      text(extraStream(tar, 2)),
    ]);
    if (exitCode !== 0) throw new Error(`tar failed. ${complaint}`);
    return lines.split("\n", paths.length).map((line) => line[10] === "*");
  } finally {
    for (const stream of tar.stdio) stream?.destroy();
  }
}
