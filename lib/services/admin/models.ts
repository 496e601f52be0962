import { db } from "@/db/client";
import type { Actor } from "@/lib/protocol/common";
import type { Model } from "@/lib/protocol/models";
import { offeredModels, variablesProblem } from "@/lib/providers/models";
import { requireAdmin } from "@/lib/services/roles";

/** The default comes first. The tour is left out: a script that takes the first model must never get it. */
export async function listModels(_actor: Actor): Promise<Model[]> {
  const offered = await offeredModels(db());
  return offered.map((model, index) => ({
    id: model.id,
    provider: model.provider,
    context_window: model.contextWindow,
    api: model.api,
    max_output_tokens: model.maxOutputTokens,
    sees_images: model.seesImages,
    price: model.price,
    default: index === 0,
    provider_id: model.providerId,
  }));
}

export function modelVariablesProblem(actor: Actor): string | null {
  requireAdmin(actor);
  return variablesProblem();
}
