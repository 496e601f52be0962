import { eq } from "drizzle-orm";
import { models } from "@/db/schema/models";
import type { Tx } from "@/db/transaction";
import { config } from "@/lib/base/config";
import type { Person } from "@/lib/protocol/common";
import { type ProviderModel, TOUR_MODEL } from "@/lib/protocol/models";
import { readSettings, writeSettings } from "@/lib/settings/settings";

/** Makes `wanted` the provider's models. One that stays keeps its id, which sessions hold. */
export async function replaceModels(
  tx: Tx,
  actor: Person,
  provider: { id: string; name: string },
  wanted: ProviderModel[],
): Promise<void> {
  const all = await tx.select().from(models);
  const taken = new Set([TOUR_MODEL, config().HOLDPOINT_MODEL, ...all.map(({ id }) => id)]);
  const former = await tx.delete(models).where(eq(models.providerId, provider.id)).returning();

  const formerOf = (name: string) => former.find((model) => model.name === name);
  const rows = wanted.map(({ name, context_window, max_output_tokens, sees_images, price }, position) => ({
    id: formerOf(name)?.id ?? (taken.has(name) ? `${provider.name}/${name}` : name),
    providerId: provider.id,
    name,
    position,
    contextWindow: context_window,
    maxOutputTokens: max_output_tokens,
    seesImages: sees_images,
    price: price === undefined ? formerOf(name)?.price : price,
  }));
  if (rows.length > 0) await tx.insert(models).values(rows);

  const { default_model } = await readSettings(tx);
  const isDefault = ({ id }: { id: string }): boolean => id === default_model;
  if (former.some(isDefault) && !rows.some(isDefault)) await writeSettings(tx, actor, { default_model: null });
}
