import { eq } from "drizzle-orm";
import { db, isUniqueViolation, onlyRow, type Queryable } from "@/db/client";
import { models, providers } from "@/db/schema/models";
import { type Tx, transaction } from "@/db/transaction";
import { audit, changesBetween } from "@/lib/audit/audit";
import { messageOf } from "@/lib/base/plain-error";
import { decryptSecret, encryptSecret } from "@/lib/base/secrets";
import { listServedModels } from "@/lib/model/probe";
import type { Actor } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import {
  type ConnectionTest,
  type NewProvider,
  type Provider,
  type ProviderChanges,
  type ServedModels,
  usualApi,
} from "@/lib/protocol/models";
import { idInForce } from "@/lib/providers/models";
import { replaceModels } from "@/lib/providers/replace-models";
import { requireAdmin } from "@/lib/services/roles";

type ProviderRow = typeof providers.$inferSelect;

/** A team has a handful of providers, so the list is always one page. */
export async function listProviders(actor: Actor): Promise<{ providers: Provider[]; next_cursor: null }> {
  requireAdmin(actor);
  const rows = await db().select().from(providers).orderBy(providers.createdAt, providers.id);
  return { providers: await Promise.all(rows.map((row) => toProvider(db(), row))), next_cursor: null };
}

export async function createProvider(actor: Actor, body: NewProvider): Promise<Provider> {
  requireAdmin(actor);
  const { name, base_url: baseUrl, api = usualApi(baseUrl) } = body;
  return saving(async (tx) => {
    const values = { name, baseUrl, api, stallSeconds: body.stall_seconds, encryptedKey: sealed(body.api_key) };
    const row = onlyRow(await tx.insert(providers).values(values).returning());
    await replaceModels(tx, actor, row, body.models);
    const provider = await toProvider(tx, row);
    audit(tx, { actor, action: "provider.created", details: audited(provider) });
    return provider;
  });
}

export async function updateProvider(actor: Actor, id: string, changes: ProviderChanges): Promise<Provider> {
  requireAdmin(actor);
  return saving(async (tx) => {
    const current = await lockProvider(tx, id);
    const before = await toProvider(tx, current);
    const { name = current.name, base_url: baseUrl = current.baseUrl, api = current.api, api_key: key } = changes;
    const encryptedKey = key === undefined ? storedKeyFor(current, baseUrl) : sealed(key);

    const row = onlyRow(
      await tx
        .update(providers)
        .set({ name, baseUrl, api, stallSeconds: changes.stall_seconds, encryptedKey })
        .where(eq(providers.id, id))
        .returning(),
    );
    if (changes.models) await replaceModels(tx, actor, row, changes.models);
    const provider = await toProvider(tx, row);
    const details = {
      name,
      changes: changesBetween(audited(before), audited(provider)),
      key_changed: encryptedKey !== current.encryptedKey,
    };
    if (details.changes || details.key_changed) audit(tx, { actor, action: "provider.updated", details });
    return provider;
  });
}

export async function deleteProvider(actor: Actor, id: string): Promise<void> {
  requireAdmin(actor);
  await transaction(async (tx) => {
    const row = await lockProvider(tx, id);
    audit(tx, { actor, action: "provider.deleted", details: audited(await toProvider(tx, row)) });
    await replaceModels(tx, actor, row, []);
    await tx.delete(providers).where(eq(providers.id, id));
  });
}

export async function testConnection(actor: Actor, test: ConnectionTest): Promise<ServedModels> {
  requireAdmin(actor);
  const { base_url: baseUrl, api_key: given, provider_id: id } = test;
  const row = id ? await lockProvider(db(), id) : null;
  const stored = row && given === undefined ? storedKeyFor(row, baseUrl) : null;
  const api = test.api ?? row?.api ?? usualApi(baseUrl);
  try {
    const served = await listServedModels({ baseUrl, api, apiKey: stored ? decryptSecret(stored) : given || null });
    return { models: served.map(({ name, contextWindow }) => ({ name, context_window: contextWindow })) };
  } catch (error) {
    throw new AppError("upstream", messageOf(error));
  }
}

async function lockProvider(q: Queryable, id: string): Promise<ProviderRow> {
  const [row] = await q.select().from(providers).where(eq(providers.id, id)).for("update");
  if (!row) throw notFound("provider");
  return row;
}

async function saving(work: (tx: Tx) => Promise<Provider>): Promise<Provider> {
  try {
    return await transaction(work);
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    throw new AppError("conflict", "That name is taken, by another provider or one of its models. Choose another.");
  }
}

function sealed(key: string | null | undefined): string | null {
  return key ? encryptSecret(key) : null;
}

/** Otherwise a key could be read back by pointing its provider at a server of one's own. */
function storedKeyFor(row: ProviderRow, baseUrl: string): string | null {
  if (row.encryptedKey && new URL(baseUrl).origin !== new URL(row.baseUrl).origin) {
    const message = "Enter the API key again: a stored key goes only to the server it was saved for.";
    throw new AppError("validation", message, [{ path: "api_key", message }]);
  }
  return row.encryptedKey;
}

async function toProvider(q: Queryable, row: ProviderRow): Promise<Provider> {
  const own = await q.select().from(models).where(eq(models.providerId, row.id)).orderBy(models.position);
  return {
    id: row.id,
    name: row.name,
    base_url: row.baseUrl,
    api: row.api,
    stall_seconds: row.stallSeconds,
    has_key: row.encryptedKey !== null,
    models: own.map((model) => ({
      id: idInForce(model, row.name),
      name: model.name,
      context_window: model.contextWindow,
      max_output_tokens: model.maxOutputTokens,
      sees_images: model.seesImages,
      price: model.price,
    })),
    created_at: row.createdAt.toISOString(),
  };
}

function audited({ created_at: _, ...provider }: Provider): Omit<Provider, "created_at"> {
  return provider;
}
