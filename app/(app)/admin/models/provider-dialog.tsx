"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/ui/button";
import { FormDialog } from "@/app/ui/dialog";
import type { Provider } from "@/lib/protocol/models";
import { draftFromPreset, draftFromProvider, saveDraft } from "./draft";
import { OPENAI } from "./presets";
import { ProviderFields } from "./provider-fields";

export function ProviderDialog({ provider, onClose }: { provider?: Provider; onClose(): void }): ReactNode {
  const [draft, setDraft] = useState(provider ? draftFromProvider(provider) : draftFromPreset(OPENAI));
  return (
    <FormDialog
      wide
      title={provider ? `Edit ${provider.name}` : "Add a provider"}
      submitLabel="Save provider"
      onSubmit={() => saveDraft(draft)}
      onClose={onClose}
    >
      <ProviderFields draft={draft} onChange={setDraft} />
    </FormDialog>
  );
}

export function AddProviderButton(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" icon={Plus} onClick={() => setOpen(true)}>
        Add provider
      </Button>
      {open && <ProviderDialog onClose={() => setOpen(false)} />}
    </>
  );
}
