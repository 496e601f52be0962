import pino, { type Logger } from "pino";
import { config } from "./config";
import { maskDeep } from "./mask";
import { singleton } from "./singleton";

/** Drizzle's wrapper lists a failed query's parameters, which are people's text; its cause does not. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  if ("params" in error && error.cause) return describeError(error.cause);
  return { type: error.name, message: error.message, stack: error.stack };
}

export const log: () => Logger = singleton("log", () =>
  pino({
    level: config().HOLDPOINT_LOG,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { error: describeError },
    hooks: { streamWrite: (line) => `${JSON.stringify(maskDeep(JSON.parse(line)))}\n` },
  }),
);
