"use client";

import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { FormDialog } from "@/app/ui/dialog";
import { Field, Input, Select } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { SecretDialog } from "@/app/ui/secret-dialog";
import { EmptyState, Section } from "@/app/ui/sections";
import { type Column, Table } from "@/app/ui/table";
import { Time, useNow } from "@/app/ui/time";
import type { IssuedToken, Token } from "@/lib/protocol/users";

const DAY_MS = 86_400_000;
const LIFETIMES = [7, 30, 90, 365];

function expiryIn(form: FormData): string | null {
  const days = Number(form.get("days"));
  return days ? new Date(Date.now() + days * DAY_MS).toISOString() : null;
}

function Expiry({ at }: { at: string | null }): ReactNode {
  const now = useNow(15_000);
  if (!at) return "Never";
  return now !== null && Date.parse(at) <= now ? <Badge tone="danger">Expired</Badge> : <Time value={at} />;
}

interface TokensProps {
  ownerId: string;
  tokens: Token[];
  description: string;
}

export function Tokens({ ownerId, tokens, description }: TokensProps): ReactNode {
  const [creating, setCreating] = useState(false);
  const [issued, setIssued] = useState<IssuedToken | null>(null);
  const [revoking, setRevoking] = useState<Token | null>(null);

  const columns: Column<Token>[] = [
    {
      header: "Name",
      cell: ({ name, created_by }) => (
        <span className="flex flex-wrap items-center gap-x-2">
          <span className="font-medium wrap-anywhere">{name}</span>
          {created_by.id !== ownerId && <Badge tone="hold">Made by {created_by.name}</Badge>}
        </span>
      ),
    },
    { header: "Created", cell: (token) => <Time value={token.created_at} /> },
    { header: "Last used", cell: (token) => (token.last_used_at ? <Time value={token.last_used_at} /> : "Never") },
    { header: "Expires", cell: (token) => <Expiry at={token.expires_at} /> },
    {
      header: "Actions",
      actions: true,
      cell: (token) => (
        <Button size="sm" aria-label={`Revoke ${token.name}`} onClick={() => setRevoking(token)}>
          Revoke
        </Button>
      ),
    },
  ];

  return (
    <Section
      title="API tokens"
      description={description}
      actions={
        <Button icon={Plus} onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      {tokens.length > 0 ? (
        <Table label="API tokens" rows={tokens} rowKey={(token) => token.id} columns={columns} />
      ) : (
        <EmptyState icon={KeyRound} title="No tokens" />
      )}
      {creating && (
        <FormDialog
          title="New token"
          submitLabel="Create token"
          onSubmit={async (form) =>
            setIssued(
              await api("POST /v1/tokens", {
                body: { name: fieldText(form, "name"), user_id: ownerId, expires_at: expiryIn(form) },
              }),
            )
          }
          onClose={() => setCreating(false)}
        >
          <Field label="Name" hint="Say where it will be used, so that you know what revoking it would break.">
            <Input name="name" required maxLength={200} autoComplete="off" />
          </Field>
          <Field label="Expires" path="expires_at">
            <Select name="days" defaultValue={90}>
              {LIFETIMES.map((days) => (
                <option key={days} value={days}>
                  In {days} days
                </option>
              ))}
              <option value="">Never</option>
            </Select>
          </Field>
        </FormDialog>
      )}
      {issued && !creating && (
        <SecretDialog
          title="Copy the token now"
          description="It is not shown again. Send it in the header “Authorization: Bearer TOKEN”."
          secret={issued.token}
          onClose={() => setIssued(null)}
        />
      )}
      {revoking && (
        <FormDialog
          title={`Revoke “${revoking.name}”?`}
          description="Anything that uses it stops working at once."
          submitLabel="Revoke"
          danger
          onSubmit={() => api("DELETE /v1/tokens/:id", { params: { id: revoking.id } })}
          onClose={() => setRevoking(null)}
        />
      )}
    </Section>
  );
}
