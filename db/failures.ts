import { codeOf } from "@/lib/base/plain-error";

// Connection failures, shutdown and start-up, a full disk, and too many connections.
const DOWN_CODES = /^(08|57P0|53[13]00|CONNECT|QUEUE_TIMEOUT|ECONN|EPIPE|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH)/;

/** True when the failure says nothing about the request, and trying later may work. */
export function isDatabaseDown(error: unknown): boolean {
  const code = codeOf(error) ?? "";
  return DOWN_CODES.test(code) || (code === "ENOENT" && isMissingSocket(error));
}

function isMissingSocket(error: unknown): boolean {
  return error instanceof Error && (error.message.includes(".s.PGSQL") || isMissingSocket(error.cause));
}

/** Postgres ended a transaction that this process left idle: it was frozen, or the work is too slow to be in one. */
export function wasLeftIdle(error: unknown): boolean {
  return codeOf(error) === "25P03";
}

/** An outage or a freeze cut the work short, so it must not be recorded as having failed. */
export function wasCutShort(error: unknown): boolean {
  return isDatabaseDown(error) || wasLeftIdle(error);
}
