"use client";

import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { ErrorNotice } from "./notice";
import { useAction } from "./use-action";
import { useHydrated } from "./use-hydrated";

interface SaveFormProps {
  submitLabel: string;
  savedText?: string;
  /** Set at the far end of the row of buttons. */
  actions?: ReactNode;
  onSubmit(fields: FormData, form: HTMLFormElement): Promise<unknown>;
  children: ReactNode;
}

/** A form that stays on its page and says when it has been saved. */
export function SaveForm({ submitLabel, savedText = "Saved", actions, onSubmit, children }: SaveFormProps): ReactNode {
  const { run, pending, error } = useAction();
  const [saved, setSaved] = useState(false);
  const hydrated = useHydrated();
  return (
    <form
      className="flex flex-col gap-5"
      onInput={() => setSaved(false)}
      onSubmit={async (event) => {
        event.preventDefault();
        const form = event.currentTarget;
        setSaved(await run(() => onSubmit(new FormData(form), form), form));
      }}
    >
      {children}
      <ErrorNotice error={error} />
      <div className="flex flex-wrap items-center gap-3">
        <Button type="submit" variant="primary" disabled={!hydrated} pending={pending}>
          {submitLabel}
        </Button>
        <p role="status" className="flex flex-1 items-center gap-1.5 text-ok">
          {saved && <Check aria-hidden className="size-4 shrink-0" />}
          {saved && savedText}
        </p>
        {actions}
      </div>
    </form>
  );
}
