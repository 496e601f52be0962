"use client";

import { type ReactNode, useState } from "react";
import { Field } from "@/app/ui/field";
import { MoneyInput } from "@/app/ui/money-input";
import type { Price, ProviderModel } from "@/lib/protocol/models";

const PARTS = [
  ["input", "Input price"],
  ["cached_input", "Cached price"],
  ["output", "Output price"],
] as const;

export function PriceFields(props: {
  model: ProviderModel;
  path: string;
  onChange(price: Price | null): void;
}): ReactNode {
  const { name, price } = props.model;
  // Half a price is not yet a price, so what is typed is kept here.
  const [typed, setTyped] = useState(PARTS.map(([part]) => String(price?.[part] ?? "")));

  function change(next: string[]): void {
    setTyped(next);
    const [input, cached_input, output] = next.map((text) => (text ? Number(text) : undefined));
    props.onChange(input === undefined || output === undefined ? null : { input, cached_input, output });
  }

  return (
    <div className="flex flex-wrap items-start gap-x-4 gap-y-2">
      {PARTS.map(([part, label], index) => (
        <Field key={part} label={label} path={`${props.path}.${part}`} className="w-32">
          <MoneyInput
            aria-label={`${label} of ${name}, for a million tokens`}
            placeholder={part === "cached_input" ? "As input" : "None"}
            required={part !== "cached_input" && typed.some(Boolean)}
            value={typed[index]}
            onChange={({ target }) => change(typed.with(index, target.value))}
          />
        </Field>
      ))}
    </div>
  );
}
