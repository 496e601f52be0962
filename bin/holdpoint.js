#!/usr/bin/env node
import { nodeProblem } from "./node-version.js";

// Checked before the program is loaded, because an old Node fails on it with a stack trace.
const problem = nodeProblem();
if (problem) {
  console.error(problem);
  process.exit(1);
}
await import("../dist/cli.js");
