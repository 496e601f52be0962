import { createContext, Script } from "node:vm";
import { singleton } from "@/lib/base/singleton";

/** Shorter lines are quick whatever they hold, and so are spared the watchdog thread. */
const LONG_LINE = 4096;
const TIME_LIMIT_MS = 1000;

const runner = singleton("policy-time-limit", () => ({ script: new Script("work()"), context: createContext() }));

/**
 * Null when `work` takes too long or overflows the stack. The parser is quadratic on some malformed lines (a quarter
 * megabyte of `$(` takes it over ten seconds), and only `vm` can interrupt synchronous code.
 */
export function withinTimeLimit<T>(line: string, work: () => T): T | null {
  try {
    if (line.length <= LONG_LINE) return work();
    const { script, context } = runner();
    return script.runInContext(Object.assign(context, { work }), { timeout: TIME_LIMIT_MS });
  } catch (error) {
    // The timeout is made inside the context, so it is no instance of this realm's Error.
    if (error instanceof RangeError || Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return null;
    throw error;
  }
}
