"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { changedFields } from "@/app/ui/changed-fields";
import { FormDialog } from "@/app/ui/dialog";
import { Checkbox, Field, Input, LITERAL, Select, Textarea } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { Notice } from "@/app/ui/notice";
import type { McpConnection, McpServer } from "@/lib/protocol/mcp";
import { readServerForm } from "./server-form";

export function AddServerButton(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" icon={Plus} onClick={() => setOpen(true)}>
        Add server
      </Button>
      {open && <ServerDialog onClose={() => setOpen(false)} />}
    </>
  );
}

export function ServerDialog({ server, onClose }: { server?: McpServer; onClose(): void }): ReactNode {
  const [transport, setTransport] = useState<string>(server?.connection.transport ?? "http");
  const isCommand = transport === "stdio";
  const stored = server?.secret_names.join(", ");

  async function save(form: FormData, opened: FormData): Promise<void> {
    const fields = readServerForm(form);
    if (server)
      await api("PATCH /v1/mcp/servers/:id", {
        params: { id: server.id },
        body: changedFields(readServerForm(opened), fields),
      });
    else await api("POST /v1/mcp/servers", { body: { ...fields, name: fieldText(form, "name") } });
  }

  return (
    <FormDialog
      title={server ? `Edit ${server.name}` : "Add an MCP server"}
      submitLabel="Save and connect"
      onSubmit={save}
      onClose={onClose}
    >
      {!server && (
        <Field label="Name" hint="Lower-case, and fixed once saved. Its tools are named mcp__NAME__TOOL.">
          <Input name="name" required maxLength={24} placeholder="tracker" {...LITERAL} />
        </Field>
      )}
      <Field label="Connection">
        <Select name="transport" value={transport} onChange={(event) => setTransport(event.target.value)}>
          <option value="http">A web address (streamable HTTP)</option>
          <option value="stdio">A command on this machine (stdio)</option>
        </Select>
      </Field>
      {isCommand ? <CommandFields saved={server?.connection} /> : <AddressFields server={server} />}
      <Field
        label={isCommand ? "Variables" : "Headers"}
        hint={
          stored
            ? `Leave empty to keep ${stored}. New ones replace them all.`
            : "One a line. Stored encrypted, and never shown again."
        }
      >
        <Textarea
          name="secrets"
          rows={2}
          placeholder={isCommand ? "API_TOKEN=…" : "Authorization: Bearer …"}
          {...LITERAL}
        />
      </Field>
      {stored && <Checkbox name="forget_secrets" label="Delete the stored ones" />}
      <Field label="Time limit" hint="Seconds that one call may take.">
        <Input
          name="timeout_seconds"
          type="number"
          required
          min={1}
          max={3600}
          defaultValue={server?.timeout_seconds ?? 120}
          className="w-28"
        />
      </Field>
    </FormDialog>
  );
}

function CommandFields({ saved }: { saved?: McpConnection }): ReactNode {
  const known = saved?.transport === "stdio" ? saved : undefined;
  return (
    <>
      <Notice tone="hold" title="This runs outside the sandbox">
        It can read all that Holdpoint's own account can, including everyone's files. Add only programs you trust.
      </Notice>
      <Field label="Command" path="connection.command" hint="The program alone. No shell reads it.">
        <Input name="command" required defaultValue={known?.command} placeholder="npx" {...LITERAL} />
      </Field>
      <Field label="Arguments" path="connection.args" hint="One a line.">
        <Textarea name="args" rows={2} defaultValue={known?.args.join("\n")} {...LITERAL} />
      </Field>
    </>
  );
}

function AddressFields({ server }: { server?: McpServer }): ReactNode {
  const url = server?.connection.transport === "http" ? server.connection.url : undefined;
  const saved = server?.oauth;
  const [signsIn, setSignsIn] = useState(Boolean(saved));
  return (
    <>
      <Field
        label="Address"
        path="connection.url"
        hint={saved && "A change here or to the client signs everyone out of this server."}
      >
        <Input name="url" type="url" required defaultValue={url} placeholder="https://example.com/mcp" {...LITERAL} />
      </Field>
      <Checkbox
        name="oauth"
        checked={signsIn}
        onChange={(event) => setSignsIn(event.target.checked)}
        label="Each person signs in (OAuth)"
        hint="The agent then acts there as whoever it works for."
      />
      {signsIn && (
        <details open={Boolean(saved?.client_id || saved?.scope)} className="pl-6.5">
          <summary className="cursor-pointer text-muted">Use a client that you registered, or other scopes</summary>
          <div className="mt-3 flex flex-col gap-4">
            <Field
              label="Client ID"
              path="oauth.client_id"
              hint="Empty lets Holdpoint register itself. Once saved, the server's card shows the redirect URI."
            >
              <Input name="client_id" defaultValue={saved?.client_id ?? ""} {...LITERAL} />
            </Field>
            <Field
              label="Client secret"
              path="oauth.client_secret"
              hint={saved?.has_client_secret && "Leave empty to keep the stored one."}
            >
              <Input name="client_secret" type="password" {...LITERAL} autoComplete="new-password" />
            </Field>
            <Field label="Scopes" path="oauth.scope" hint="With spaces between. Empty asks for what the server names.">
              <Input name="scope" defaultValue={saved?.scope ?? ""} {...LITERAL} />
            </Field>
          </div>
        </details>
      )}
    </>
  );
}
