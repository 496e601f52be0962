import type { ReactNode } from "react";
import { Badge } from "@/app/ui/badge";
import { Table } from "@/app/ui/table";
import { Time } from "@/app/ui/time";
import type { Delivery, Webhook } from "@/lib/protocol/webhooks";
import { EVENT_LABELS, FORMAT_LABELS } from "./labels";
import { WebhookActions } from "./webhook-actions";

export function WebhookTable({ webhooks }: { webhooks: Webhook[] }): ReactNode {
  return (
    <Table
      label="Webhooks"
      rows={webhooks}
      rowKey={(webhook) => webhook.id}
      columns={[
        {
          header: "Name",
          cell: ({ name, origin, enabled }) => (
            <div className="wrap-anywhere">
              <span className="font-medium">{name}</span> {!enabled && <Badge>Off</Badge>}
              <p className="text-muted">{origin}</p>
            </div>
          ),
        },
        { header: "Format", cell: ({ format }) => FORMAT_LABELS[format] },
        { header: "Sent when", cell: ({ events }) => events.map((event) => <p key={event}>{EVENT_LABELS[event]}</p>) },
        { header: "Actions", actions: true, cell: (webhook) => <WebhookActions webhook={webhook} /> },
      ]}
    />
  );
}

export function DeliveryTable({ deliveries, webhooks }: { deliveries: Delivery[]; webhooks: Webhook[] }): ReactNode {
  const names = new Map(webhooks.map(({ id, name }) => [id, name]));
  return (
    <Table
      label="Deliveries"
      rows={deliveries}
      rowKey={(delivery) => delivery.id}
      columns={[
        { header: "When", cell: ({ created_at }) => <Time value={created_at} className="text-muted" /> },
        { header: "Webhook", cell: ({ webhook_id }) => names.get(webhook_id), className: "wrap-anywhere" },
        { header: "Event", cell: ({ type }) => EVENT_LABELS[type] },
        { header: "Result", cell: (delivery) => <Result delivery={delivery} /> },
        { header: "Attempts", numeric: true, cell: ({ attempts }) => attempts },
      ]}
    />
  );
}

function Result({ delivery: { status, outcome, next_attempt_at } }: { delivery: Delivery }): ReactNode {
  return (
    <span className="flex flex-wrap items-center gap-x-2 text-muted">
      {status === "delivered" && <Badge tone="ok">Delivered</Badge>}
      {status === "failed" && <Badge tone="danger">Failed</Badge>}
      {status === "pending" && <Badge tone={outcome ? "hold" : "neutral"}>{outcome ? "Retrying" : "Sending"}</Badge>}
      <span>
        {outcome}
        {outcome && next_attempt_at && (
          <>
            , next <Time value={next_attempt_at} exact />
          </>
        )}
      </span>
    </span>
  );
}
