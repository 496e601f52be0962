import { availableParallelism } from "node:os";
import { defineConfig } from "@playwright/test";
import { headlessShell, systemChromium } from "./scripts/browser.js";

const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  // A test's pages are too short-lived to repay a spare process or optimised code.
  "--renderer-process-limit=1",
  "--js-flags=--no-opt,--no-maglev",
];

export default defineConfig({
  testDir: "e2e",
  testMatch: "*.spec.ts",
  globalSetup: "./e2e/testing/postgres.ts",
  // Each worker runs a server and a browser. Two keep two cores busy, and six fit the shared Postgres's connections.
  workers: Math.min(Math.max(Math.floor(availableParallelism() / 2), 2), 6),
  // Tests wait on conditions, so a long limit costs nothing until something is wrong.
  timeout: 90_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  projects: [
    { name: "product", testIgnore: ["deployment/**", "gitea/**"] },
    // Slow, and they need the npm registry and nginx.
    { name: "deployment", testDir: "e2e/deployment" },
    { name: "gitea", testDir: "e2e/gitea" },
  ],
  reporter: "list",
  use: {
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: headlessShell() ?? systemChromium(), args: CHROMIUM_FLAGS },
  },
});
