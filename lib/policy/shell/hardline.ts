import { fits } from "@/lib/policy/wildcard";
import { findOption, isOption, names, splitArguments } from "./arguments";
import { HOME_FOLDER, pathFrom } from "./folders";
import type { Command, Folders } from "./line";
import { shapeOf, type Word } from "./words";
import { WRAPPERS } from "./wrappers";

const VITAL_FOLDERS = [
  "/",
  HOME_FOLDER,
  ...names(`/bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /run /sbin /srv /sys /usr /var
    /Applications /Library /System /Users`),
];
const BLOCK_DEVICE = /^\/dev\/((sd|hd|vd|xvd)[a-z]|(nvme|mmcblk|md|loop|nbd|dm-|r?disk)\d|(mapper|disk|block)\/)/;

export const WRITES_DEVICE = "writes to a block device";
export const FORK_BOMB = "is a fork bomb";
const DELETES = "deletes the root, a system directory or the home directory";
const SHUTS_DOWN = "shuts the machine down or restarts it";
const SIGNALS_ALL = "signals every process";

/** Why no rule, mode or person may let the command run, as the end of a sentence; null for nearly all commands. */
export function hardlineOf(command: Command): string | null {
  if (/^(mkfs(\..+)?|mke2fs|mkswap|mkdosfs|mkntfs|newfs(_.+)?)$/.test(command.program)) return "makes a filesystem";
  const check = CHECKS.get(command.program);
  return check?.(command.words.slice(1), command.folders) || null;
}

export function isBlockDevice(text: string, [folder = "."]: Folders): boolean {
  return BLOCK_DEVICE.test(pathFrom(folder, text));
}

/** A folder and everything in it come to the same thing. */
function isAmong(targets: string[], word: Word, [folder = "."]: Folders): boolean {
  const path = pathFrom(folder, word.text);
  if (!path.startsWith("/")) return false;
  const whole = (word.isGlob ? path.replace(/(\/\*+)+\/?$/, "") : path).replace(/\/$/, "") || "/";
  const isKnownGlob = word.isGlob && !word.splits && !/[\uE000\uE001]/.test(whole);
  return targets.some((target) => fits(isKnownGlob ? shapeOf({ ...word, text: whole }) : [whole], target));
}

type Check = (args: Word[], folders: Folders) => string | false;

const recursively =
  (flags: string, targets: string[], harm: string): Check =>
  (args, folders) => {
    const { options, operands } = splitArguments(args, "");
    return findOption(options, flags) !== undefined && operands.some((word) => isAmong(targets, word, folders)) && harm;
  };

const findDeletes: Check = (args, folders) => {
  const deletes = args.some(({ text }) => text === "-delete" || text === "rm");
  const narrows = args.some(({ text }) =>
    /^-(i?name|i?path|i?regex|[acm](time|min)|newer|size|empty|user)$/.test(text),
  );
  const starts = args.slice(0, Math.max(args.findIndex(isOption), 0));
  return deletes && !narrows && starts.some((word) => isAmong(VITAL_FOLDERS, word, folders)) && DELETES;
};

const writesOperand: Check = (args, folders) => args.some(({ text }) => isBlockDevice(text, folders)) && WRITES_DEVICE;

const hasOperand =
  (operands: RegExp): Check =>
  (args) =>
    operands.test(splitArguments(args, "").operands[0]?.text ?? "") && SHUTS_DOWN;

const readsPassword: Check = (args) => {
  const { options } = splitArguments(args, WRAPPERS.get("sudo")?.valued ?? "", true);
  return findOption(options, "-S --stdin") !== undefined && "feeds a password to sudo";
};

const each = (programs: string, check: Check): [string, Check][] => names(programs).map((name) => [name, check]);

const CHECKS = new Map<string, Check>([
  ["rm", recursively("-r -R --recursive", VITAL_FOLDERS, DELETES)],
  ["find", findDeletes],
  ...each("chmod chown chgrp", recursively("-R --recursive", ["/"], "changes the owner or mode of every file")),
  [
    "dd",
    (args, folders) =>
      args.some(({ text }) => text.startsWith("of=") && isBlockDevice(text.slice(3), folders)) && WRITES_DEVICE,
  ],
  ["cp", (args, folders) => writesOperand(args.slice(-1), folders)],
  ...each("tee shred wipefs blkdiscard", writesOperand),
  // In first place, -1 is the signal HUP and not a process.
  ["kill", (args) => args.slice(1).some(({ text }) => text === "-1") && args[0]?.text !== "-l" && SIGNALS_ALL],
  ["killall5", () => SIGNALS_ALL],
  ...each("shutdown reboot halt poweroff", () => SHUTS_DOWN),
  ...each("init telinit", hasOperand(/^[06]$/)),
  ...each("systemctl loginctl", hasOperand(/^(poweroff|reboot|soft-reboot|halt|kexec)$/)),
  ["sudo", readsPassword],
]);
