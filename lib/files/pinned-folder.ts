import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readlinkSync,
  readSync,
  type Stats,
  statSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { posix } from "node:path";
import { homePath } from "@/lib/base/config";
import { codeOf } from "@/lib/base/plain-error";
import { O_PATH } from "@/lib/sandbox/paths";
import { onDisk } from "./raw-names";

/** Refuses a link in any part of a path. macOS 11 has it, and Node has no name for it. */
const O_NOFOLLOW_ANY = 0x2000_0000;
const NO_LINKS = process.platform === "darwin" ? O_NOFOLLOW_ANY : constants.O_NOFOLLOW;
const FOLDER = constants.O_RDONLY | constants.O_DIRECTORY | NO_LINKS;
/** Without O_NONBLOCK, opening a FIFO waits for a writer. */
export const READ_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY | NO_LINKS;
export const CREATE_FLAGS = constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL | NO_LINKS;

const HAS_DESCRIPTOR_PATHS = existsSync("/proc/self/fd");

/**
 * An open folder, reached without following a link. Node has no `openat`, but on Linux a path through /proc/self/fd
 * does the same: it names the folder that was opened, whatever a command has since put in its place.
 */
export class PinnedFolder {
  private constructor(
    private readonly descriptor: number,
    private readonly path: string,
  ) {}

  /** `root` is a real path and `relative` has no `..`. It fails with ELOOP or ENOTDIR if any part of them is a link. */
  static async open(root: string, relative: string, { create = false } = {}): Promise<PinnedFolder> {
    let folder = PinnedFolder.pin(root);
    // A workspace may lie in another, whose commands can put a link in place of a folder above it.
    if (HAS_DESCRIPTOR_PATHS && readlinkSync(folder.path) !== root) {
      folder.close();
      throw Object.assign(new Error("The way to the workspace leads through a link."), { code: "ELOOP" });
    }
    for (const name of relative.split("/").filter((part) => part !== "" && part !== ".")) {
      const parent = folder;
      try {
        if (create) makeFolder(onDisk(parent.pathOf(name)));
        folder = parent.child(name);
      } finally {
        parent.close();
      }
    }
    return folder;
  }

  private static pin(path: string): PinnedFolder {
    const descriptor = openSync(onDisk(path), FOLDER);
    if (isOwnHome(descriptor)) {
      closeSync(descriptor);
      throw Object.assign(new Error("HOLDPOINT_HOME is closed to workspaces."), { code: "EACCES" });
    }
    return new PinnedFolder(descriptor, HAS_DESCRIPTOR_PATHS ? `/proc/self/fd/${descriptor}` : path);
  }

  /** Good until the folder is closed, and only for calls that do not follow a final link. */
  pathOf(name: string): string {
    if (name === ".." || name.includes("/")) throw new Error(`${name} is not an entry of a folder.`);
    return `${this.path}/${name}`;
  }

  child(name: string): PinnedFolder {
    return PinnedFolder.pin(this.pathOf(name));
  }

  /** Gives `work` a path that leads to the entry itself, for calls that would follow a link. It is not called for a link. */
  withEntry(name: string, work: (path: string | Buffer, stats: Stats) => void): void {
    const path = onDisk(this.pathOf(name));
    const descriptor = openSync(path, HAS_DESCRIPTOR_PATHS ? O_PATH | NO_LINKS : READ_FLAGS);
    try {
      const stats = fstatSync(descriptor);
      if (!stats.isSymbolicLink()) work(HAS_DESCRIPTOR_PATHS ? `/proc/self/fd/${descriptor}` : path, stats);
    } finally {
      closeSync(descriptor);
    }
  }

  /** The bytes of a regular file, or null for anything else and for a file over `limit`. */
  readSmallFile(name: string, limit: number): Buffer | null {
    const descriptor = openSync(onDisk(this.pathOf(name)), READ_FLAGS);
    try {
      const stats = fstatSync(descriptor);
      if (!stats.isFile() || stats.size > limit) return null;
      const bytes = Buffer.allocUnsafe(stats.size);
      let filled = 0;
      for (let read = 1; read > 0 && filled < bytes.length; filled += read) {
        read = readSync(descriptor, bytes, filled, bytes.length - filled, filled);
      }
      return bytes.subarray(0, filled);
    } finally {
      closeSync(descriptor);
    }
  }

  /** Gives a temporary path at which to prepare an entry, which then gets its real name in one step. */
  async withDraft(work: (draftPath: string) => Promise<void>): Promise<void> {
    const draft = this.pathOf(`.holdpoint-${randomUUID()}`);
    try {
      await work(draft);
    } finally {
      await rm(draft, { force: true });
    }
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

/** Not through the thread pool, whose turn-round takes longer than the call. Whatever has the name already stays. */
export function makeFolder(path: string | Buffer, ...harmless: string[]): void {
  try {
    mkdirSync(path);
  } catch (error) {
    unless("EEXIST", ...harmless)(error);
  }
}

/** A shared directory may contain HOLDPOINT_HOME, as after `holdpoint start ~`. Comparing inodes finds it by any path. */
function isOwnHome(descriptor: number): boolean {
  const home = statSync(homePath(), { bigint: true, throwIfNoEntry: false });
  const { dev, ino } = fstatSync(descriptor, { bigint: true });
  return home?.dev === dev && home.ino === ino;
}

/** Runs `work` with the folder that holds `relative`, and the name that it has there. */
export async function inParentOf<T>(
  root: string,
  relative: string,
  work: (folder: PinnedFolder, name: string) => Promise<T>,
  options: { create?: boolean } = {},
): Promise<T> {
  const folder = await PinnedFolder.open(root, posix.dirname(relative), options);
  try {
    return await work(folder, posix.basename(relative) || ".");
  } finally {
    folder.close();
  }
}

/** For `catch`: gives null for these system errors, and throws any other. */
export function unless(...codes: string[]): (error: unknown) => null {
  return (error) => {
    if (codes.includes(codeOf(error) ?? "")) return null;
    throw error;
  };
}

/** The path is gone, or a link or a file now stands where a folder was. */
export const unlessAbsent = unless("ENOENT", "ENOTDIR", "ELOOP");
