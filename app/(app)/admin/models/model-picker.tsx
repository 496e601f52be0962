"use client";

import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "@/app/ui/button";
import { Checkbox, Field, Input } from "@/app/ui/field";
import { formatCount } from "@/app/ui/format";
import type { ProviderModel, ServedModels } from "@/lib/protocol/models";
import type { Preset } from "./presets";
import { PriceFields } from "./price-fields";

interface Props {
  served: ServedModels["models"];
  preset: Preset;
  chosen: ProviderModel[];
  onChange(chosen: ProviderModel[]): void;
}

/** One box both narrows the server's list and takes the name of a model that it does not list. */
export function ModelPicker({ served, preset, chosen, onChange }: Props): ReactNode {
  const [typed, setTyped] = useState("");
  const wanted = typed.trim();
  const isChosen = (name: string): boolean => chosen.some((model) => model.name === name);
  const offered = served.filter(({ name }) => !isChosen(name) && name.toLowerCase().includes(wanted.toLowerCase()));

  function add(name: string): void {
    setTyped("");
    if (!name || isChosen(name)) return;
    const context_window = served.find((model) => model.name === name)?.context_window ?? preset.contextWindow;
    onChange([...chosen, { name, context_window, max_output_tokens: null, sees_images: true }]);
  }

  return (
    <div className="flex flex-col gap-3 border-t pt-4">
      <Field
        label="Model name"
        path="models"
        beside={
          <Button disabled={!wanted} onClick={() => add(wanted)}>
            Add model
          </Button>
        }
      >
        <Input
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          maxLength={200}
          placeholder={served.length > 0 ? "Search, or type a name" : "Test first, or type a name"}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
            event.preventDefault();
            add(wanted);
          }}
        />
      </Field>

      {offered.length > 0 && (
        <ul aria-label="Models on the server" className="max-h-40 overflow-y-auto rounded-lg border bg-sunken p-1">
          {offered.map(({ name, context_window }) => (
            <li key={name}>
              <button
                type="button"
                aria-label={`Add ${name}`}
                onClick={() => add(name)}
                className="flex w-full items-center gap-2 rounded-md px-2 py-1.5 text-left -outline-offset-2 hover:bg-hover"
              >
                <Plus aria-hidden className="size-3.5 shrink-0 text-muted" />
                <span className="min-w-0 flex-1 font-mono text-[0.8125rem] wrap-anywhere">{name}</span>
                {context_window && <span className="text-xs text-muted">{formatCount(context_window)} tokens</span>}
              </button>
            </li>
          ))}
        </ul>
      )}

      {chosen.length > 0 && (
        <ul aria-label="Chosen models" className="divide-y rounded-lg border">
          {chosen.map((model, index) => (
            <ChosenModel
              key={model.name}
              model={model}
              path={`models.${index}`}
              onChange={(changed) => onChange(chosen.flatMap((other) => (other === model ? (changed ?? []) : other)))}
            />
          ))}
        </ul>
      )}
      {chosen.length > 0 && (
        <p className="text-[0.8125rem] text-muted">
          Limits are in tokens, and prices are for a million of them. A conversation is summarised before it fills the
          window, and a reply ends at the output limit. A model with no price counts against no budget.{" "}
          {preset.windowHint}
        </p>
      )}
    </div>
  );
}

function ChosenModel({
  model,
  path,
  onChange,
}: {
  model: ProviderModel;
  path: string;
  onChange(model: ProviderModel | null): void;
}): ReactNode {
  return (
    <li className="flex flex-col gap-2 p-3 pt-2">
      <div className="flex items-center gap-2">
        <span className="min-w-0 grow font-mono text-[0.8125rem] wrap-anywhere">{model.name}</span>
        <IconButton icon={X} size="sm" label={`Remove ${model.name}`} onClick={() => onChange(null)} />
      </div>
      <div className="flex flex-wrap items-end gap-x-4 gap-y-2">
        <Field label="Context window" path={`${path}.context_window`} className="w-32">
          <Input
            type="number"
            required
            min={1000}
            max={100_000_000}
            aria-label={`Context window of ${model.name}, in tokens`}
            value={model.context_window || ""}
            onChange={({ target }) => onChange({ ...model, context_window: Number(target.value) })}
            className="tabular-nums"
          />
        </Field>
        <Field label="Output limit" path={`${path}.max_output_tokens`} className="w-32">
          <Input
            type="number"
            min={16}
            max={model.context_window - 1}
            placeholder="Default"
            aria-label={`Output limit of ${model.name}, in tokens`}
            value={model.max_output_tokens ?? ""}
            onChange={({ target }) =>
              onChange({ ...model, max_output_tokens: target.value ? Number(target.value) : null })
            }
            className="tabular-nums"
          />
        </Field>
        <div className="flex h-9 items-center">
          <Checkbox
            label="Sees images"
            checked={model.sees_images}
            onChange={({ target }) => onChange({ ...model, sees_images: target.checked })}
          />
        </div>
      </div>
      <PriceFields path={`${path}.price`} model={model} onChange={(price) => onChange({ ...model, price })} />
    </li>
  );
}
