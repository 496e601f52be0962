import { STATUS_OF_CODE } from "@/lib/protocol/errors";
import { describeFailure } from "@/lib/services/failures";

export const PRIVATE = { "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" };

export function errorResponse(cause: unknown): Response {
  const error = describeFailure(cause);
  const headers = {
    ...PRIVATE,
    ...(error.code === "unauthorized" && { "WWW-Authenticate": "Bearer" }),
    ...(error.code === "unavailable" && { "Retry-After": "1" }),
  };
  return Response.json({ error }, { status: STATUS_OF_CODE[error.code], headers });
}
