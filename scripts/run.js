import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Runs a program in the checkout, with its packages' programs on PATH. Tells whether it succeeded. */
export async function succeeds(program, args, options = {}) {
  const PATH = [join(ROOT, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, NEXT_TELEMETRY_DISABLED: "1", ...options.env };
  const child = spawn(program, args, { cwd: ROOT, stdio: "inherit", ...options, env });
  const [status, signal] = await once(child, "exit").catch(() => []);
  if (signal === "SIGINT") process.exit(130);
  return status === 0;
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}
