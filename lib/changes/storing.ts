import { execFile } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { codeOf, PlainError } from "@/lib/base/plain-error";
import { PinnedFolder } from "@/lib/files/pinned-folder";
import { onDisk } from "@/lib/files/raw-names";
import { CHANGE_SET_LIMITS } from "@/lib/protocol/changes";
import { formatBytes } from "@/lib/protocol/files";
import { type ChangeSet, changeSetPath, upperOf } from "./change-set";
import { copyEntry, removeEntry, withTree } from "./tree";

const MOST_FILES_FLUSHED_SINGLY = 100;

/** Makes a stage's upper folder plain files, and moves it to where every worker can reach it. */
export async function storeStage(set: ChangeSet, litter: string[], id: string): Promise<ChangeSet> {
  // It has the mode that the command left the workspace with, which does not land.
  chmodSync(upperOf(set), 0o700);
  await withTree(upperOf(set), async (upper) => {
    for (const path of litter) await removeEntry(...(await upper.locate(path)));
  });
  const folder = changeSetPath(id);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    renameSync(upperOf(set), upperOf({ folder }));
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    const [from, to] = [await PinnedFolder.open(set.folder, ""), await PinnedFolder.open(folder, "")];
    await copyEntry(from, "upper", to, "upper").finally(() => {
      from.close();
      to.close();
    });
  }
  return { ...set, folder };
}

/** Readies a change set to wait: checks its size, and has it reach the disk, so that a power cut cannot empty its files. */
export async function prepareToHold(set: ChangeSet): Promise<void> {
  const added = set.files.filter(({ after }) => after?.kind === "file");
  const bytes = added.reduce((sum, { after }) => sum + (after?.size ?? 0), 0);
  if (bytes > CHANGE_SET_LIMITS.heldBytes) {
    throw new PlainError(
      `They need a person's approval, and at ${formatBytes(bytes)} they are over the ${formatBytes(CHANGE_SET_LIMITS.heldBytes)} that can wait for one.`,
    );
  }
  if (added.length > MOST_FILES_FLUSHED_SINGLY) return void (await promisify(execFile)("sync", ["-f", set.folder]));
  const lists = readdirSync(set.folder).map((name) => join(set.folder, name));
  const flush = async (path: string): Promise<void> => {
    const file = await open(onDisk(path), "r");
    await file.sync().finally(() => file.close());
  };
  await Promise.all([...added.map(({ path }) => join(upperOf(set), path)), ...lists, set.folder].map(flush));
}
