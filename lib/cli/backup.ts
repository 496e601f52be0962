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
  const serious = complaint.split("\n").find((line) => !HARMLESS.test(line));
  if (code !== 0 && serious !== undefined) throw new PlainError(`The backup failed: ${serious || "tar was ended"}.`);
  await rename(draft, file);
  terminal.log(`Saved ${file}. It holds the key to every stored secret, so keep it private.`);
}
