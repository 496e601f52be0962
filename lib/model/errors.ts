import { PlainError } from "@/lib/base/plain-error";

/** Only `unavailable` is worth another try. */
export type ModelErrorCode = "context_full" | "auth" | "quota" | "not_found" | "rejected" | "unavailable";

/** A failure of a model server. Its message is for the person, and says what to change. */
export class ModelError extends PlainError {
  override name = "ModelError";

  constructor(
    readonly code: ModelErrorCode,
    message: string,
    /** How long the server asked us to wait. */
    readonly retryAfterMs: number | null = null,
  ) {
    super(message);
  }
}
