"use client";

import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { IntegrationMenu } from "@/app/(app)/admin/integration-menu";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { Dialog } from "@/app/ui/dialog";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import type { Webhook } from "@/lib/protocol/webhooks";
import { WebhookDialog } from "./webhook-dialog";

export function WebhookActions({ webhook }: { webhook: Webhook }): ReactNode {
  const { run, pending, error, clearError } = useAction();
  const path = `/v1/webhooks/${webhook.id}`;

  return (
    <>
      <Button size="sm" icon={Send} pending={pending} onClick={() => run(() => api("POST", `${path}/test`))}>
        Send test
      </Button>
      <IntegrationMenu
        item={webhook}
        path={path}
        run={run}
        removalNote="Its log goes with it, and deliveries that still wait are not sent."
        editDialog={(close) => (
          <WebhookDialog webhook={webhook} onSave={(fields) => api("PATCH", path, fields)} onClose={close} />
        )}
      />
      {error && (
        <Dialog title="That did not work" onClose={clearError}>
          <ErrorNotice error={error} />
        </Dialog>
      )}
    </>
  );
}
