import { resolve } from "node:path";
import { Command } from "commander";
import { VERSION } from "@/lib/base/version";
import { loadEnvironment } from "./environment";
import { exitWithError, serve } from "./lifetime";
import { startAll, startWebAlone, startWorkerAlone } from "./roles";

const program = new Command("holdpoint")
  .description("A team chat with an AI agent, where nothing risky happens until a person says so.")
  .version(VERSION)
  .hook("preAction", loadEnvironment);

program
  .command("start", { isDefault: true })
  .description("run the database, the web server and a worker")
  .argument("[directory]", "a directory to offer as a workspace")
  .action((directory?: string) => serve(() => startAll(directory && resolve(directory))));

program
  .command("web")
  .description("run only a web server, against DATABASE_URL")
  .action(() => serve(startWebAlone));

program
  .command("worker")
  .description("run only a worker, against DATABASE_URL")
  .action(() => serve(startWorkerAlone));

await program.parseAsync().catch(exitWithError);
