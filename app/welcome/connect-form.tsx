"use client";

import Link from "next/link";
import { type ReactNode, useState } from "react";
import { draftFromPreset, saveDraft } from "@/app/(app)/admin/models/draft";
import { OPENAI } from "@/app/(app)/admin/models/presets";
import { ProviderFields } from "@/app/(app)/admin/models/provider-fields";
import { Button, buttonClass } from "@/app/ui/button";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";

/** Once a model is saved, the refreshed page forwards to the chat. */
export function ConnectForm(): ReactNode {
  const [draft, setDraft] = useState(draftFromPreset(OPENAI));
  const { run, pending, error } = useAction();
  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        void run(() => saveDraft(draft), event.currentTarget);
      }}
    >
      <ProviderFields draft={draft} onChange={setDraft} />
      <ErrorNotice error={error} />
      <div className="flex justify-end gap-2">
        <Link href="/" prefetch={false} className={buttonClass({ variant: "ghost" })}>
          Skip for now
        </Link>
        <Button type="submit" variant="primary" pending={pending}>
          Save and start
        </Button>
      </div>
    </form>
  );
}
