import { api } from "@/app/ui/api";
import { changedFields } from "@/app/ui/changed-fields";
import { AppError } from "@/lib/protocol/errors";
import type { ConnectionTest, ModelApi, Provider, ProviderModel } from "@/lib/protocol/models";
import { OTHER, PRESETS, type Preset } from "./presets";

/** A provider while it is being typed. */
export interface Draft {
  /** The provider that is being changed, if it is not a new one. */
  saved?: Provider;
  preset: Preset;
  name: string;
  baseUrl: string;
  api: ModelApi;
  stallSeconds: number | null;
  key: string;
  removeKey: boolean;
  models: ProviderModel[];
}

export function draftFromPreset(preset: Preset): Draft {
  const name = preset === OTHER ? "" : preset.name;
  return {
    preset,
    name,
    baseUrl: preset.baseUrl,
    api: preset.api,
    stallSeconds: null,
    key: "",
    removeKey: false,
    models: [],
  };
}

export function draftFromProvider(saved: Provider): Draft {
  const preset = PRESETS.find(({ baseUrl }) => baseUrl === saved.base_url) ?? OTHER;
  return {
    ...draftFromPreset(preset),
    saved,
    name: saved.name,
    baseUrl: saved.base_url,
    api: saved.api,
    stallSeconds: saved.stall_seconds,
    models: saved.models,
  };
}

/** An `api_key` that is left out keeps the stored one. */
export function connectionOf({ baseUrl, api, key, removeKey }: Draft): Omit<ConnectionTest, "provider_id"> {
  return { base_url: baseUrl.trim(), api, api_key: removeKey ? null : key || undefined };
}

export async function saveDraft(draft: Draft): Promise<void> {
  if (draft.models.length === 0)
    throw new AppError(
      "validation",
      "models: add at least one model. Pick it from the list, or type it and press Add model",
    );
  const { saved } = draft;
  const body = { ...connectionOf(draft), name: draft.name, stall_seconds: draft.stallSeconds, models: draft.models };
  if (saved) await api("PATCH /v1/providers/:id", { params: { id: saved.id }, body: changedFields(saved, body) });
  else await api("POST /v1/providers", { body });
}
