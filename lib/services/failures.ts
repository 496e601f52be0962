import { isDatabaseAway } from "@/db/client";
import { log } from "@/lib/base/log";
import { codeOf } from "@/lib/base/plain-error";
import { type ErrorBody, isAppError } from "@/lib/protocol/errors";

/** What a caller is told about an error. Anything unforeseen goes to the log, and not to them. */
export function describeFailure(error: unknown): ErrorBody {
  if (isAppError(error)) return { code: error.code, message: error.message, details: error.details };
  if (isDatabaseAway(error))
    return { code: "unavailable", message: "The database is not answering. Try again shortly." };
  if (codeOf(error) === "ENOSPC") return { code: "unavailable", message: "The server's disk is full." };
  log().error({ error }, "a request failed");
  return { code: "internal_error", message: "Something went wrong on the server. Its log has the details." };
}
