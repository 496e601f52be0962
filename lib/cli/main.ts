import { resolve } from "node:path";
import { Command } from "commander";
import { VERSION } from "@/lib/base/version";
import { loadEnvironment } from "./environment";
import { exitWithError, runOnce, serve } from "./lifetime";
import { startAll, startWebAlone, startWorkerAlone } from "./roles";

const toPath = (typed: string): string => resolve(typed);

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
  .action((directory?: string) => serve(() => startAll(directory)));

program
  .command("web")
  .description("run only a web server, against DATABASE_URL")
  .action(() => serve(startWebAlone));

program
  .command("worker")
  .description("run only a worker, against DATABASE_URL")
  .action(() => serve(startWorkerAlone));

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
