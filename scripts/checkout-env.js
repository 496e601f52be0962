import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./run.js";

const file = join(ROOT, ".env");
if (existsSync(file)) process.loadEnvFile(file);

// npm moves to the checkout, but a path on the command line is meant from where it was typed.
process.chdir(process.env.INIT_CWD ?? ".");
