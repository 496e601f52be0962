import { existsSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { dumpDatabase } from "@/db/backup/dump";
import { homePath } from "@/lib/base/config";
import { messageOf, PlainError } from "@/lib/base/plain-error";
import { DATABASE_FOLDER, savedNames, stagingFolder, tar } from "./archive";
import { databaseUrl, reachExistingDatabase } from "./database";
import { onExit } from "./lifetime";
import { terminal } from "./terminal";

/** What a running server does to its files, and GNU tar reports with exit code 1. */
const HARMLESS = /file changed as we read it|File removed before we read it|File shrank|socket ignored/;
/** Programs set the modes in these folders, and one person's `chmod` must not cost everyone their backup. */
const LOCKED_BY_A_PROGRAM =
  /^tar: \.\/((?:sessions\/[^/]+\/(?!artifacts\b)|projects\/[^/]+|mcp\/).*): Cannot \w+: Permission denied$/;
const SUMMARY = /^tar: Exiting with failure status/;
const MOST_NAMED = 20;

/** Safe beside a running server. The tables go first, because bytes are always stored before the rows that name them. */
export async function backup(file: string): Promise<void> {
  if (existsSync(file)) throw new PlainError(`${file} exists already: give a new name.`);
  if (file.startsWith(`${homePath()}/`)) throw new PlainError("A backup must be written outside HOLDPOINT_HOME.");
  await reachExistingDatabase();

  const draft = `${file}.${process.pid}.partial`;
  await writeFile(draft, "", { mode: 0o600, flag: "wx" }).catch((error: unknown) => {
    throw new PlainError(`${file} cannot be written: ${messageOf(error)}.`);
  });
  onExit(() => rm(draft, { force: true }));

  const staging = await stagingFolder();
  await dumpDatabase(databaseUrl(), join(staging, DATABASE_FOLDER));
  const names = (await savedNames(homePath())).map((name) => `./${name}`);
  const { code, complaint } = await tar(["-czf", draft, "-C", staging, DATABASE_FOLDER, "-C", homePath(), ...names]);
  const lines = complaint.split("\n").filter((line) => !HARMLESS.test(line) && !SUMMARY.test(line));
  const serious = lines.find((line) => !LOCKED_BY_A_PROGRAM.test(line));
  if (code === null || (code !== 0 && serious !== undefined)) {
    throw new PlainError(`The backup failed: ${serious || "tar was ended"}.`);
  }
  await rename(draft, file);
  reportLeftOut(lines.flatMap((line) => LOCKED_BY_A_PROGRAM.exec(line)?.[1] ?? []));
  terminal.log(`Saved ${file}. It holds the key to every stored secret, so keep it private.`);
}

function reportLeftOut(paths: string[]): void {
  if (paths.length === 0) return;
  const more = paths.length > MOST_NAMED ? [`and ${paths.length - MOST_NAMED} more`] : [];
  const heading = 'Left out, because their permissions let nobody read them ("chmod u+rX" mends that):';
  terminal.warn([heading, ...paths.slice(0, MOST_NAMED), ...more].join("\n  "));
}
