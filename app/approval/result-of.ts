import { unreachable } from "@/app/ui/api";
import { AppError } from "@/lib/protocol/errors";
import type { Reply } from "./actions";

/** Makes a server action fail the way `api` does. */
export async function resultOf<T>(action: Promise<Reply<T>>): Promise<T> {
  const reply = await action.catch(() => {
    throw unreachable();
  });
  if ("error" in reply) throw new AppError(reply.error.code, reply.error.message, reply.error.details);
  return reply.result;
}
