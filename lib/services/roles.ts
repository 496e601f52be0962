import type { Actor } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";

export function requireAdmin(actor: Actor): void {
  if (actor.role !== "admin") throw new AppError("forbidden", "Only an admin can do this.");
}
