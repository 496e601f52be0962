import { randomUUID } from "node:crypto";
import { constants, existsSync } from "node:fs";
import { type FileHandle, mkdir, open, realpath, rm } from "node:fs/promises";
import { posix } from "node:path";
import { codeOf } from "@/lib/base/plain-error";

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
    private readonly handle: FileHandle,
    private readonly path: string,
  ) {}

  /** `relative` has no `..`, and fails with ELOOP or ENOTDIR if any part of it is a link. */
  static async open(root: string, relative: string, { create = false } = {}): Promise<PinnedFolder> {
    let folder = await PinnedFolder.pin(await realpath(root));
    for (const name of relative.split("/").filter((part) => part !== "" && part !== ".")) {
      const parent = folder;
      try {
        if (create) await mkdir(parent.pathOf(name)).catch(unless("EEXIST"));
        folder = await parent.child(name);
      } finally {
        await parent.close();
      }
    }
    return folder;
  }

  private static async pin(path: string): Promise<PinnedFolder> {
    const handle = await open(path, FOLDER);
    return new PinnedFolder(handle, HAS_DESCRIPTOR_PATHS ? `/proc/self/fd/${handle.fd}` : path);
  }

  /** Good until the folder is closed, and only for calls that do not follow a final link. */
  pathOf(name: string): string {
    if (name === ".." || name.includes("/")) throw new Error(`${name} is not an entry of a folder.`);
    return `${this.path}/${name}`;
  }

  child(name: string): Promise<PinnedFolder> {
    return PinnedFolder.pin(this.pathOf(name));
  }

  /** Lends a path at which to prepare an entry, before giving it its real name in one step. */
  async withDraft(work: (draftPath: string) => Promise<void>): Promise<void> {
    const draft = this.pathOf(`.holdpoint-${randomUUID()}`);
    try {
      await work(draft);
    } finally {
      await rm(draft, { force: true });
    }
  }

  close(): Promise<void> {
    return this.handle.close();
  }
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
    await folder.close();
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
