import { defineConfig } from "@playwright/test";
import { systemChromium } from "./scripts/browser.js";

export default defineConfig({
  testDir: "e2e",
  testMatch: "*.spec.ts",
  // Each worker runs a whole installation and a browser.
  workers: "50%",
  // Tests wait on conditions, so a long limit costs nothing until something is wrong.
  timeout: 90_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  projects: [
    { name: "product", testIgnore: "deployment/**" },
    // Slow, and they need the npm registry and nginx.
    { name: "deployment", testDir: "e2e/deployment" },
  ],
  reporter: "list",
  use: {
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: systemChromium(), args: ["--disable-gpu", "--disable-quic"] },
  },
});
