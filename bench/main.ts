import { execFileSync, spawnSync } from "node:child_process";
import { cpus, networkInterfaces, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { Argument, Option, program } from "commander";
import { connections } from "./connections";
import { capacity, soak } from "./load";
import { PARTS, sideBySide } from "./side-by-side";
import { sizes } from "./sizes";
import { sql } from "./sql";
import { landing, staging } from "./staging";
import { type Model, startModel } from "./support/model";

interface Options {
  opencode?: string;
  rounds: number;
  parts: string[];
  minutes: number;
  chart?: string;
}
type Suite = (model: Model, options: Options & { peer?: string }) => unknown;

const script =
  (name: string): Suite =>
  () =>
    execFileSync(process.execPath, [...process.execArgv, join(import.meta.dirname, `${name}.ts`)], {
      stdio: "inherit",
    });

const SCRIPTS = ["policy", "undo", "compression", "first-paint", "long-session", "stalls", "audit", "sandbox"];
const SUITES: Record<string, Suite> = {
  "side-by-side": sideBySide,
  sizes,
  staging,
  landing,
  connections,
  sql,
  ...Object.fromEntries(SCRIPTS.map((name) => [name, script(name)])),
  capacity,
  soak,
};

program
  .name("npm run bench --")
  .addArgument(new Argument("[suites...]", "all but soak unless given").choices(Object.keys(SUITES)))
  .option("--opencode <program>", "measure this opencode executable too", (path) => resolve(path))
  .option("--rounds <count>", "samples of each latency", Number, 40)
  .addOption(new Option("--parts <names...>", "of side-by-side").choices(PARTS).default(PARTS))
  .option("--minutes <count>", "length of the soak", Number, 10)
  .option("--chart <file>", "write the ratios as SVG")
  .parse();
const options = program.opts<Options>();

const hasNetwork = Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal));
if (options.opencode && hasNetwork) {
  const asRoot = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  const again = [
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "sh",
    process.execPath,
    ...process.execArgv,
    ...process.argv.slice(1),
  ];
  process.exit(spawnSync("unshare", ["--net", ...asRoot, ...again], { stdio: "inherit" }).status ?? 1);
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
const model = await startModel();
const chosen = program.args.length > 0 ? program.args : Object.keys(SUITES).filter((name) => name !== "soak");
for (const name of chosen) await SUITES[name]?.(model, { ...options, peer: options.opencode });
await model.server.close();
