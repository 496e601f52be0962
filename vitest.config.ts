import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["{app,bench,db,e2e,lib,scripts}/**/*.test.{ts,tsx}"],
    globalSetup: "db/testing/global-setup.ts",
    setupFiles: "db/testing/environment.ts",
    // Tests wait on conditions, so a long limit costs nothing until something is wrong.
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    // Tests wait on programs and timers for a fifth of their time, so two would not fill two cores.
    maxWorkers: Math.max(availableParallelism(), 3),
    // The setup file keeps test files apart, at a fraction of the cost of a new process for each.
    isolate: false,
    experimental: { fsModuleCache: true },
  },
});
