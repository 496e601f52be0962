import { eq } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { models, providers } from "@/db/schema/models";
import { config } from "@/lib/base/config";
import { decryptSecret } from "@/lib/base/secrets";
import { TOUR_ENDPOINT } from "@/lib/model/tour/endpoint";
import type { ModelEndpoint } from "@/lib/model/types";
import { AppError } from "@/lib/protocol/errors";
import { TOUR_MODEL, usualApi } from "@/lib/protocol/models";
import { readSettings } from "@/lib/settings/settings";

const OPENAI_URL = "https://api.openai.com/v1";

/** A model on offer. Its key stays sealed until it is used, so that one unreadable key spoils no list. */
export interface OfferedModel extends Omit<ModelEndpoint, "apiKey"> {
  providerId: string | null;
  readKey(): string | null;
}

export function modelFromVariables(): OfferedModel | null {
  const { HOLDPOINT_MODEL: name, OPENAI_BASE_URL: baseUrl = OPENAI_URL, ...variables } = config();
  if (!name) return null;
  return {
    id: name,
    name,
    provider: new URL(baseUrl).host,
    providerId: null,
    baseUrl,
    api: variables.HOLDPOINT_MODEL_API ?? usualApi(baseUrl),
    contextWindow: variables.HOLDPOINT_CONTEXT_TOKENS,
    maxOutputTokens: variables.HOLDPOINT_OUTPUT_TOKENS ?? null,
    stallSeconds: null,
    seesImages: true,
    price: variables.HOLDPOINT_MODEL_PRICE ?? null,
    readKey: () => variables.OPENAI_API_KEY ?? null,
  };
}

/** What is missing from variables that go only part of the way to a model. */
export function variablesProblem(): string | null {
  const given = (["OPENAI_BASE_URL", "OPENAI_API_KEY"] as const).filter((name) => config()[name]);
  if (config().HOLDPOINT_MODEL || given.length === 0) return null;
  const subject = `${given.join(" and ")} ${given.length === 1 ? "is" : "are"}`;
  return `${subject} set, but HOLDPOINT_MODEL is not. Set it to the name of the model to use, and start Holdpoint again.`;
}

/** The model from variables takes its id even from a stored model that had it first. */
export function idInForce(model: { id: string; name: string }, provider: string): string {
  return model.id === config().HOLDPOINT_MODEL ? `${provider}/${model.name}` : model.id;
}

async function storedModels(q: Queryable): Promise<OfferedModel[]> {
  const rows = await q
    .select()
    .from(models)
    .innerJoin(providers, eq(providers.id, models.providerId))
    .orderBy(providers.createdAt, providers.id, models.position);
  return rows.map(
    ({ models: { position: _, ...model }, providers: { name, baseUrl, api, stallSeconds, encryptedKey } }) => ({
      ...model,
      id: idInForce(model, name),
      provider: name,
      baseUrl,
      api,
      stallSeconds,
      readKey: () => (encryptedKey === null ? null : decryptSecret(encryptedKey)),
    }),
  );
}

/** Every real model, the default first: the one from variables, else the admins' choice, else the oldest. */
export async function offeredModels(q: Queryable): Promise<OfferedModel[]> {
  const given = modelFromVariables();
  const stored = await storedModels(q);
  const chosenId = given ? null : (await readSettings(q)).default_model;
  const first = given ?? stored.find(({ id }) => id === chosenId);
  return first ? [first, ...stored.filter(({ id }) => id !== first.id)] : stored;
}

/** `null` asks for the default. The tour is found only by its own id, so that it never stands in for a real model. */
export async function resolveModel(q: Queryable, id: string | null): Promise<ModelEndpoint> {
  const given = modelFromVariables();
  if (given && (id === null || id === given.id)) return endpointOf(given);
  if (id === TOUR_MODEL) return TOUR_ENDPOINT;

  const offered = await offeredModels(q);
  const found = id === null ? offered[0] : findModel(offered, id);
  if (found) return endpointOf(found);
  throw new AppError("validation", explainMissing(offered, id));
}

function findModel(offered: OfferedModel[], id: string): OfferedModel | undefined {
  return offered.find((model) => model.id === id) ?? offered.find((model) => `${model.provider}/${model.name}` === id);
}

function endpointOf({ readKey, providerId: _, ...model }: OfferedModel): ModelEndpoint {
  return { ...model, apiKey: readKey() };
}

function explainMissing(offered: OfferedModel[], id: string | null): string {
  if (offered.length === 0) {
    return `No model is connected. ${variablesProblem() ?? "An admin can connect one under Admin, Models."}`;
  }
  const ids = offered.slice(0, 10).map((model) => model.id);
  return `There is no model "${id}". Choose one of: ${ids.join(", ")}${offered.length > ids.length ? ", ..." : "."}`;
}
