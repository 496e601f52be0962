import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import { PlainError } from "@/lib/base/plain-error";
import { VERSION } from "@/lib/base/version";
import { claimControlGroup } from "@/lib/sandbox/control-group";
import { loadEnvironment } from "./environment";
import { exitWithError, runOnce, serve } from "./lifetime";
import { checkPortIsFree } from "./port";
import { WebChild } from "./web-parent";

const toPath = (typed: string): string => resolve(typed);

/** The web server takes longest to load, so its process begins before this one has loaded the rest. */
async function start(directory: string | undefined): Promise<void> {
  if (directory !== undefined && !existsSync(directory)) {
    throw new PlainError(`${directory} is neither a command nor a directory: see "holdpoint --help".`);
  }
  claimControlGroup();
  await checkPortIsFree();
  const web = new WebChild("production");
  await (await import("./roles")).startAll(web, directory);
}

const program = new Command("holdpoint")
  .description("A team chat with an AI agent, where nothing risky happens until a person says so.")
  .version(VERSION)
  .addHelpText(
    "after",
    "\nSettings come from variables such as PORT, HOLDPOINT_HOME and DATABASE_URL: see docs/configuration.md.",
  )
  .hook("preAction", loadEnvironment);

program
  .command("start", { isDefault: true })
  .description("run the database, the web server and a worker (the default)")
  .argument("[directory]", "a directory to offer as a workspace")
  .action((directory?: string) => serve(() => start(directory)));

program
  .command("web")
  .description("run only a web server, against DATABASE_URL")
  .action(() => serve(async () => (await import("./roles")).startWebAlone()));

program
  .command("worker")
  .description("run only a worker, against DATABASE_URL")
  .action(() => serve(async () => (await import("./roles")).startWorkerAlone()));

program
  .command("doctor")
  .description("check Node, the database, the sandbox and the model")
  .action(async () => runOnce((await import("./doctor")).doctor));

program
  .command("backup")
  .description("save the database and files to one .tar.gz")
  .argument("<file>", "a new file outside HOLDPOINT_HOME", toPath)
  .action((file: string) => runOnce(async () => (await import("./backup")).backup(file)));

program
  .command("restore")
  .description("load a backup, while Holdpoint is stopped")
  .argument("<file>", "a file made by backup", toPath)
  .option("--force", "replace an installation that has data")
  .action((file: string, options: { force?: boolean }) =>
    runOnce(async () => (await import("./restore")).restore(file, options)),
  );

program
  .command("reset-password")
  .description("give an account a new random password")
  .argument("<email>")
  .action((email: string) => runOnce(async () => (await import("./reset-password")).printNewPassword(email)));

await program.parseAsync().catch(exitWithError);
