"use client";

import type { ReactNode } from "react";
import { Button } from "@/app/ui/button";
import { Standalone } from "@/app/ui/standalone";

export default function PageError({ error }: { error: Error & { digest?: string } }): ReactNode {
  return (
    <Standalone title="This page could not be shown">
      <p className="text-center text-muted">
        The server or its database may be restarting. Runs, waiting approvals and your draft are kept.
        {error.digest && ` If it happens again, an admin can search the server's log for ${error.digest}.`}
      </p>
      <Button variant="primary" onClick={() => location.reload()}>
        Try again
      </Button>
    </Standalone>
  );
}
