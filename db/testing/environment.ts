// Runs before each test file. A process serves many files, so that it loads and warms the code once. No singleton,
// variable or mock may pass from one file to the next.
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, vi } from "vitest";
import { variables } from "@/lib/base/config";
import { forgetSingletons } from "@/lib/base/singleton";
import { setThreadScript } from "@/lib/files/thread/pool";

const inherited = { ...process.env };

// These two know nothing of any installation, and are slow to start.
forgetSingletons({ except: ["spare shells", "file threads"] });
setThreadScript(new URL("../../lib/files/testing/thread.js", import.meta.url));

// A developer's own database, model key, home and proxy must never reach a test.
for (const name of Object.keys(variables.shape)) {
  if (name !== "HOLDPOINT_LOG") delete process.env[name];
}
for (const name of Object.keys(process.env))
  if (/^((https?|no)_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name)) delete process.env[name];
process.env.HOLDPOINT_HOME = join(tmpdir(), `holdpoint-unit-${process.getuid?.()}`);
process.env.HOLDPOINT_LOG ??= "error";

afterAll(() => {
  vi.useRealTimers().restoreAllMocks().unstubAllGlobals().unstubAllEnvs();
  for (const name of Object.keys(process.env)) if (!(name in inherited)) delete process.env[name];
  Object.assign(process.env, inherited);
});
