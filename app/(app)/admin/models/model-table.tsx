"use client";

import type { ReactNode } from "react";
import { api } from "@/app/ui/api";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { formatCount } from "@/app/ui/format";
import { ErrorNotice } from "@/app/ui/notice";
import { type Column, Table } from "@/app/ui/table";
import { useAction } from "@/app/ui/use-action";
import type { Model } from "@/lib/protocol/models";

export function ModelTable({ models }: { models: Model[] }): ReactNode {
  const { run, pending, error } = useAction();
  const fixed = models.some(({ provider_id }) => provider_id === null);

  const columns: Column<Model>[] = [
    {
      header: "Model",
      cell: (model) => (
        <span className="flex flex-wrap items-center gap-2">
          <span className="font-mono text-[0.8125rem] wrap-anywhere">{model.id}</span>
          {model.default && <Badge tone="accent">Default</Badge>}
          {model.provider_id === null && <Badge>From variables</Badge>}
        </span>
      ),
    },
    { header: "Provider", cell: ({ provider }) => provider },
    { header: "Images", cell: ({ sees_images }) => (sees_images ? "Yes" : <span className="text-muted">No</span>) },
    { header: "Context", numeric: true, cell: ({ context_window }) => `${formatCount(context_window)} tokens` },
    {
      header: "Output limit",
      numeric: true,
      cell: ({ max_output_tokens: limit }) =>
        limit ? `${formatCount(limit)} tokens` : <span className="text-muted">Not set</span>,
    },
    {
      header: "Price in / out",
      numeric: true,
      cell: ({ price }) =>
        price ? `$${price.input} / $${price.output}` : <span className="text-muted">No price</span>,
    },
  ];
  const makeDefault: Column<Model> = {
    header: "Actions",
    actions: true,
    cell: (model) =>
      !model.default && (
        <Button
          size="sm"
          variant="ghost"
          disabled={pending}
          aria-label={`Make default: ${model.id}`}
          onClick={() => run(() => api("PATCH /v1/settings", { body: { default_model: model.id } }))}
        >
          Make default
        </Button>
      ),
  };

  return (
    <div className="flex flex-col gap-3">
      <ErrorNotice error={error} />
      <Table
        label="Models"
        columns={fixed ? columns : [...columns, makeDefault]}
        rows={models}
        rowKey={({ id }) => id}
      />
      {fixed && <p className="text-[0.8125rem] text-muted">While HOLDPOINT_MODEL is set, that model is the default.</p>}
    </div>
  );
}
