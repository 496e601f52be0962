import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundleOptions } from "./bundle.js";
import { fail, ROOT, succeeds } from "./run.js";

const DIST = join(ROOT, "dist");
const STAMP = join(DIST, "sources.sha256");
const SOURCES = [
  ...["app", "db", "lib", "public", "proxy.ts", "next.config.ts", "postcss.config.mjs", "tsconfig.json"],
  ...["package.json", "package-lock.json", "scripts/build.js", "scripts/bundle.js"],
];
const FAILED = "The build failed: see the messages above.";
const ONLY_FOR_TESTS = /\.test\.tsx?$|\/(testing|fixtures)\//;

export async function buildIfStale() {
  const digest = digestOfSources();
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === digest) return;
  console.log("Building the server...");
  rmSync(DIST, { recursive: true, force: true });
  const esbuild = await import("esbuild");
  await esbuild.build(bundleOptions(DIST)).catch(() => fail(FAILED));
  await esbuild.stop();
  console.log("Building the web app, which takes about a minute...");
  const quietly = { env: { NODE_ENV: "production" }, stdio: ["ignore", "ignore", "inherit"] };
  if (!succeeds("next", ["build"], quietly)) fail(FAILED);
  collectWebApp();
  writeFileSync(STAMP, digest);
}

function digestOfSources() {
  const hash = createHash("sha256");
  for (const path of SOURCES.filter((source) => existsSync(join(ROOT, source))).flatMap(filesUnder)) {
    if (!ONLY_FOR_TESTS.test(path)) hash.update(`${path}\0`).update(readFileSync(join(ROOT, path)));
  }
  return hash.digest("hex");
}

function filesUnder(path) {
  if (!statSync(join(ROOT, path)).isDirectory()) return [path];
  return readdirSync(join(ROOT, path))
    .sort()
    .flatMap((name) => filesUnder(`${path}/${name}`));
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
