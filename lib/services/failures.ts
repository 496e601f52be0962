import { isDatabaseDown, wasLeftIdle } from "@/db/failures";
import { log } from "@/lib/base/log";
import { isDiskFull, PlainError } from "@/lib/base/plain-error";
import { AppError, type ErrorBody, type ErrorCode, isAppError } from "@/lib/protocol/errors";

/** What a caller is told about an error. Anything unforeseen goes to the log, and not to them. */
export function describeFailure(error: unknown): ErrorBody {
  if (isAppError(error)) return { code: error.code, message: error.message, details: error.details };
  if (isDiskFull(error))
    return { code: "unavailable", message: "The server's disk is full. Ask an admin to make room." };
  if (isDatabaseDown(error))
    return { code: "unavailable", message: "The database is not answering. Try again shortly." };
  if (wasLeftIdle(error)) {
    log().warn({ error }, "a request left its transaction idle");
    return { code: "unavailable", message: "The server was too slow to finish this, and changed nothing. Try again." };
  }
  // Such as a workspace that is gone: the request was fine, but things are no longer as it needs them.
  if (error instanceof PlainError) return { code: "conflict", message: error.message };
  log().error({ error }, "a request failed");
  return { code: "internal_error", message: "Something went wrong on the server. Its log has the details." };
}

/** For `catch`: the layers below speak to the model in PlainErrors, and a route gives the same words a status. */
export function refuseAs(code: ErrorCode): (error: unknown) => never {
  return (error) => {
    throw error instanceof Error && error.name === "PlainError" ? new AppError(code, error.message) : error;
  };
}
