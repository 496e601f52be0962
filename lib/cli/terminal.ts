import { Console } from "node:console";
import { format } from "node:util";
import { log } from "@/lib/base/log";

/** For sentences to the operator. The global console is not, since a web process turns it into log lines. */
export const terminal = new Console(process.stdout, process.stderr);

/** Next reports through the console. This way its errors are structured and masked like all others. */
export function sendConsoleToLog(): void {
  for (const [method, level] of [
    ["log", "debug"],
    ["warn", "warn"],
    ["error", "error"],
  ] as const) {
    console[method] = (...items: unknown[]) => {
      const error = items.find((item) => item instanceof Error);
      log()[level]({ error }, format(...items.filter((item) => item !== error)));
    };
  }
}
