import { buildIfStale } from "./build.js";
import { installIfMissing } from "./install.js";
import { fail, succeeds } from "./run.js";
import { installTestPrograms, testProgramProblems } from "./test-programs.js";

function passes([name, command]) {
  console.log(`\n== ${name}`);
  return succeeds(...command);
}

const programsInstalled = installTestPrograms();
await installIfMissing();

// These take seconds, so a slip stops the run before the minutes of building and testing.
const checks = {
  lint: ["biome", ["check", "--error-on-warnings"]],
  layers: [process.execPath, ["scripts/layers.js"]],
  types: ["tsc", []],
};
for (const check of Object.entries(checks)) if (!(await passes(check))) fail(`\nFailed: ${check[0]}.`);

await Promise.all([programsInstalled, buildIfStale()]);
const problems = await testProgramProblems();
const missing = Object.values(problems).filter(Boolean);
if (missing.length > 0 && process.env.CI) fail(missing.join("\n"));

const suites = {
  "unit and database tests": ["vitest", ["run"]],
  ...(problems.browser ? {} : { "browser tests": ["playwright", ["test", "--project=product"]] }),
};
const failed = [];
for (const suite of Object.entries(suites)) if (!(await passes(suite))) failed.push(suite[0]);

if (missing.length > 0) console.log(`\nThis machine cannot run every test.\n${missing.join("\n")}`);
if (failed.length > 0) fail(`\nFailed: ${failed.join(", ")}.`);
console.log(`\nPassed: ${Object.keys({ ...checks, ...suites }).join(", ")}.`);
