import { posix } from "node:path";
import { splitArguments } from "./arguments";
import type { Command, Folders } from "./line";
import { HOME, UNKNOWN, type Word } from "./words";

/** The home directory as an absolute path, so that it lies outside every workspace. */
export const HOME_FOLDER = "/~";
export const UNKNOWN_FOLDER = `/${UNKNOWN}`;

const MAX_FOLDERS = 8;
const MAX_FOLDER_LENGTH = 4096;

/** The path that `text` names from `folder`, without `.` and `..` where they can be resolved. */
export function pathFrom(folder: string, text: string): string {
  const written = text.startsWith(HOME) ? HOME_FOLDER + text.slice(1) : text;
  const whole = written.startsWith("/") || written.startsWith(UNKNOWN) ? written : `${folder}/${written}`;
  const path = posix.normalize(whole.startsWith(UNKNOWN) ? `/${whole}` : whole);
  // An unknown name may be many folders deep, so `..` does not cancel it.
  return whole.includes(UNKNOWN) && !path.includes(UNKNOWN) ? posix.join(UNKNOWN_FOLDER, posix.join("/", path)) : path;
}

export function entering(folders: Folders, target: Word): Folders {
  return folders.map((folder) => {
    const path = pathFrom(folder, target.text);
    return path.length > MAX_FOLDER_LENGTH ? UNKNOWN_FOLDER : path;
  });
}

/** Where the shell is once the command has succeeded. */
export function foldersAfter({ program, words, folders }: Command): Folders {
  if (program === "popd") return [UNKNOWN_FOLDER];
  if (program !== "cd" && program !== "pushd") return folders;
  const [target] = splitArguments(words.slice(1), "").operands;
  if (!target) return [HOME_FOLDER];
  return target.text === "-" ? [UNKNOWN_FOLDER] : entering(folders, target);
}

export function eitherOf(likely: Folders, possible: Folders): Folders {
  if (likely === possible) return likely;
  const all = [...new Set([...likely, ...possible])];
  return all.length > MAX_FOLDERS ? [...all.slice(0, 1), UNKNOWN_FOLDER] : all;
}
