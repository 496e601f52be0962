import { tmpdir } from "node:os";
import { join } from "node:path";
import { variables } from "@/lib/base/config";

// A developer's own database, model key and home must never reach a test.
for (const name of Object.keys(variables.shape)) {
  if (name !== "HOLDPOINT_LOG") delete process.env[name];
}
process.env.HOLDPOINT_HOME = join(tmpdir(), `holdpoint-unit-${process.getuid?.()}`);
process.env.HOLDPOINT_LOG ??= "error";
