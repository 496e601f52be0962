"use client";

import { Pencil, Power, Send, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { Dialog, FormDialog } from "@/app/ui/dialog";
import { Menu, MenuItem, MenuSeparator } from "@/app/ui/menu";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import type { Webhook } from "@/lib/protocol/webhooks";
import { WebhookDialog } from "./webhook-dialog";

export function WebhookActions({ webhook }: { webhook: Webhook }): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "remove" | null>(null);
  const { run, pending, error, clearError } = useAction();
  const close = (): void => setDialog(null);
  const path = `/v1/webhooks/${webhook.id}`;

  return (
    <>
      <Button size="sm" icon={Send} pending={pending} onClick={() => run(() => api("POST", `${path}/test`))}>
        Send test
      </Button>
      <Menu trigger={`Actions for ${webhook.name}`}>
        <MenuItem icon={Pencil} onSelect={() => setDialog("edit")}>
          Edit
        </MenuItem>
        <MenuItem icon={Power} onSelect={() => run(() => api("PATCH", path, { enabled: !webhook.enabled }))}>
          {webhook.enabled ? "Turn off" : "Turn on"}
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("remove")}>
          Remove
        </MenuItem>
      </Menu>
      {error && (
        <Dialog title="That did not work" onClose={clearError}>
          <ErrorNotice error={error} />
        </Dialog>
      )}
      {dialog === "edit" && (
        <WebhookDialog webhook={webhook} onSave={(fields) => api("PATCH", path, fields)} onClose={close} />
      )}
      {dialog === "remove" && (
        <FormDialog
          title={`Remove ${webhook.name}?`}
          description="Its log goes with it, and deliveries that still wait are not sent."
          submitLabel="Remove"
          danger
          onSubmit={() => api("DELETE", path)}
          onClose={close}
        />
      )}
    </>
  );
}
