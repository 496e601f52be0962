"use client";

import { PlugZap } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { Checkbox, Field, Input, Select } from "@/app/ui/field";
import { plural } from "@/app/ui/format";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { LONGEST_STALL_SECONDS, modelApiSchema, type ServedModels, STALL_SECONDS } from "@/lib/protocol/models";
import { connectionOf, type Draft, draftFromPreset } from "./draft";
import { ModelPicker } from "./model-picker";
import { ANTHROPIC, API_NAMES, PRESETS } from "./presets";

interface Props {
  draft: Draft;
  onChange(draft: Draft): void;
}

export function ProviderFields({ draft, onChange }: Props): ReactNode {
  return (
    <>
      {!draft.saved && <PresetChoice draft={draft} onChange={onChange} />}
      <ServerFields key={draft.preset.name} draft={draft} onChange={onChange} />
    </>
  );
}

function PresetChoice({ draft, onChange }: Props): ReactNode {
  return (
    <fieldset className="grid grid-cols-3 gap-2 sm:flex">
      <legend className="sr-only">Kind of provider</legend>
      {PRESETS.map((preset) => (
        <label
          key={preset.name}
          className="relative grid h-10 grow place-items-center rounded-lg border border-line-strong font-medium hover:bg-hover has-checked:border-accent has-checked:bg-accent-soft has-checked:text-accent has-focus-visible:outline-2 has-focus-visible:outline-offset-2 has-focus-visible:outline-accent"
        >
          <input
            type="radio"
            name="preset"
            checked={preset === draft.preset}
            onChange={() => onChange(draftFromPreset(preset))}
            className="absolute inset-0 size-full cursor-pointer opacity-0"
          />
          {preset.name}
        </label>
      ))}
    </fieldset>
  );
}

function ServerFields({ draft, onChange }: Props): ReactNode {
  const { run, pending, error } = useAction({ refresh: false });
  const [tested, setTested] = useState<(ServedModels & { connection: string }) | null>(null);
  const connection = JSON.stringify(connectionOf(draft));
  const served = tested?.connection === connection ? tested.models : null;
  const change = (changes: Partial<Draft>): void => onChange({ ...draft, ...changes });
  const hasKey = draft.saved?.has_key;

  async function test(): Promise<void> {
    setTested(null);
    const body = { ...connectionOf(draft), provider_id: draft.saved?.id };
    setTested({ ...(await api("POST /v1/providers/test", { body })), connection });
  }

  return (
    <>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Name" path="name">
          <Input required maxLength={60} value={draft.name} onChange={({ target }) => change({ name: target.value })} />
        </Field>
        <Field
          label="Protocol"
          path="api"
          hint={
            draft.baseUrl === ANTHROPIC.baseUrl && draft.api !== ANTHROPIC.api
              ? `Choose ${API_NAMES.anthropic} for caching.`
              : undefined
          }
        >
          <Select value={draft.api} onChange={({ target }) => change({ api: modelApiSchema.parse(target.value) })}>
            {modelApiSchema.options.map((option) => (
              <option key={option} value={option}>
                {API_NAMES[option]}
              </option>
            ))}
          </Select>
        </Field>
      </div>
      <Field label="Base URL" path="base_url">
        <Input
          type="url"
          required
          placeholder="https://models.example.com/v1"
          value={draft.baseUrl}
          onChange={({ target }) => change({ baseUrl: target.value })}
        />
      </Field>
      <Field
        label="API key"
        path="api_key"
        hint={hasKey ? "Leave it empty to keep the stored key." : `${draft.preset.keyHint} Keys are stored encrypted.`}
      >
        <Input
          type="password"
          autoComplete="new-password"
          disabled={draft.removeKey}
          value={draft.key}
          onChange={({ target }) => change({ key: target.value })}
        />
      </Field>
      {hasKey && (
        <Checkbox
          label="Remove the stored key"
          checked={draft.removeKey}
          onChange={({ target }) => change({ removeKey: target.checked })}
        />
      )}
      <div className="flex flex-wrap items-center gap-3">
        <Button icon={PlugZap} pending={pending} onClick={({ currentTarget }) => run(test, currentTarget.form)}>
          Test connection
        </Button>
        <p role="status" className="text-ok">
          {served && `The server answered, and lists ${plural(served.length, "model")}.`}
        </p>
      </div>
      <ErrorNotice error={error} />
      <ModelPicker
        served={served ?? []}
        preset={draft.preset}
        chosen={draft.models}
        onChange={(models) => change({ models })}
      />
      <Field
        label="Silence limit, in seconds"
        path="stall_seconds"
        hint={`A request that gets nothing for this long is tried again. The default is ${STALL_SECONDS.hosted}, or ${STALL_SECONDS.local} for a local server.`}
        className="border-t pt-4"
      >
        <Input
          type="number"
          min={1}
          max={LONGEST_STALL_SECONDS}
          placeholder="Default"
          value={draft.stallSeconds ?? ""}
          onChange={({ target }) => change({ stallSeconds: target.value ? Number(target.value) : null })}
          className="w-28 tabular-nums"
        />
      </Field>
    </>
  );
}
