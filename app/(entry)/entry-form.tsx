"use client";

import { type ReactNode, useState } from "react";
import { fetchJson } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { useHydrated } from "@/app/ui/use-hydrated";
import { withFragment } from "@/lib/text/return-path";

interface EntryFormProps {
  endpoint: string;
  /** Where the browser goes once it is signed in. */
  destination: string;
  submitLabel: string;
  variant?: "primary" | "secondary";
  children: ReactNode;
}

/** Posts its fields to an endpoint that signs the browser in. */
export function EntryForm({
  endpoint,
  destination,
  submitLabel,
  variant = "primary",
  children,
}: EntryFormProps): ReactNode {
  const { run, pending, error } = useAction({ refresh: false });
  const [leaving, setLeaving] = useState(false);
  const hydrated = useHydrated();
  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={async (event) => {
        event.preventDefault();
        const fields = Object.fromEntries(new FormData(event.currentTarget));
        if (!(await run(() => fetchJson("POST", endpoint, { body: fields }), event.currentTarget))) return;
        setLeaving(true);
        // A whole page load, so that nothing rendered for an earlier login survives.
        location.replace(withFragment(destination, location.hash));
      }}
    >
      {children}
      <ErrorNotice error={error} />
      <Button type="submit" variant={variant} disabled={!hydrated} pending={pending || leaving}>
        {submitLabel}
      </Button>
    </form>
  );
}
