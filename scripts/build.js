import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digestOfInputs } from "./build-inputs.js";
import { bundleOptions } from "./bundle.js";
import { fail, ROOT, succeeds } from "./run.js";

const DIST = join(ROOT, "dist");
const STAMP = join(DIST, "sources.sha256");
const FAILED = "The build failed: see the messages above.";

export async function buildIfStale() {
  const digest = digestOfInputs(ROOT);
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === digest) return;
  console.log("Building the server...");
  rmSync(DIST, { recursive: true, force: true });
  const esbuild = await import("esbuild");
  await esbuild.build(bundleOptions(DIST)).catch(() => fail(FAILED));
  await esbuild.stop();
  // The one package that is not bundled, and what it requires.
  for (const name of ["libpg-query", "@pgsql/types"])
    cpSync(join(ROOT, "node_modules", name), join(DIST, "node_modules", name), { recursive: true });
  console.log("Building the web app, which takes about a minute...");
  const quietly = { env: { NODE_ENV: "production" }, stdio: ["ignore", "ignore", "inherit"] };
  if (!(await succeeds("next", ["build"], quietly))) fail(FAILED);
  collectWebApp();
  writeFileSync(STAMP, digest);
}

/** Takes named parts of Next's standalone output, because the whole also holds a copy of the checkout's `.env`. */
function collectWebApp() {
  const parts = {
    ".next/standalone/.next": ".next",
    ".next/standalone/node_modules": "node_modules",
    ".next/static": ".next/static",
    public: "public",
  };
  for (const [from, to] of Object.entries(parts)) {
    // Links are resolved because `npm pack` drops them.
    if (existsSync(join(ROOT, from)))
      cpSync(join(ROOT, from), join(DIST, "web", to), { recursive: true, dereference: true });
  }
}
