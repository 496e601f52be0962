import { buildIfStale } from "./build.js";
import { installIfMissing } from "./install.js";
import { fail, succeeds } from "./run.js";
import { provideTestPrograms } from "./test-programs.js";

installIfMissing();
const problems = await provideTestPrograms();
const missing = Object.values(problems).filter(Boolean);
if (missing.length > 0 && process.env.CI) fail(missing.join("\n"));
await buildIfStale();

const stages = {
  lint: ["biome", ["check", "--error-on-warnings"]],
  types: ["tsc", []],
  "unit and database tests": ["vitest", ["run"]],
  ...(problems.browser ? {} : { "browser tests": ["playwright", ["test", "--project=product"]] }),
};

const failed = Object.keys(stages).filter((name) => {
  console.log(`\n== ${name}`);
  return !succeeds(...stages[name]);
});

if (missing.length > 0) console.log(`\nThis machine cannot run every test.\n${missing.join("\n")}`);
if (failed.length > 0) fail(`\nFailed: ${failed.join(", ")}.`);
console.log(`\nPassed: ${Object.keys(stages).join(", ")}.`);
