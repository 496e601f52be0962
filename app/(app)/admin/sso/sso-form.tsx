"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { changedFields } from "@/app/ui/changed-fields";
import { CodeBlock } from "@/app/ui/code";
import { Checkbox, Field, Input, Select, Switch } from "@/app/ui/field";
import { FieldGroup } from "@/app/ui/field-group";
import { fieldText } from "@/app/ui/field-text";
import { SaveForm } from "@/app/ui/save-form";
import { DEFAULT_SSO_LABEL, type SsoBody, type SsoProvider, ssoBody } from "@/lib/protocol/sso";

function readProvider(form: FormData): SsoBody {
  return {
    label: fieldText(form, "label") || DEFAULT_SSO_LABEL,
    issuer: fieldText(form, "issuer"),
    client_id: fieldText(form, "client_id"),
    client_secret: fieldText(form, "client_secret") || undefined,
    allowed_domains: fieldText(form, "allowed_domains")
      .split(/[\s,;]+/)
      .filter(Boolean),
    default_role: ssoBody.shape.default_role.parse(fieldText(form, "default_role")),
    trust_unverified_emails: form.has("trust_unverified_emails"),
    password_login: !form.has("sso_only"),
  };
}

interface SsoFormProps {
  provider: SsoProvider | null;
  redirectUri: string;
}

/** Starts afresh once the provider is removed, since none of what it showed holds any more. */
export function SsoForm(props: SsoFormProps): ReactNode {
  const isOn = props.provider !== null;
  const [seen, setSeen] = useState({ isOn, removals: 0 });
  if (seen.isOn !== isOn) setSeen({ isOn, removals: seen.removals + (isOn ? 0 : 1) });
  return <ProviderForm key={seen.removals} {...props} />;
}

function ProviderForm({ provider, redirectUri }: SsoFormProps): ReactNode {
  // Fixed at the first render: if a refresh changed the fields, `save` would take that for an edit.
  const [shown] = useState(provider);
  const [lastSent, setLastSent] = useState<Partial<SsoBody>>(provider ?? {});

  async function save(form: FormData): Promise<void> {
    const wanted = readProvider(form);
    const changes = changedFields(lastSent, wanted);
    // A new issuer needs the secret again, even if it is the one that was sent last.
    if (changes.issuer) changes.client_secret = wanted.client_secret;
    await (provider ? api("PATCH /v1/sso", { body: changes }) : api("PUT /v1/sso", { body: wanted }));
    setLastSent(wanted);
  }

  return (
    <SaveForm submitLabel={provider ? "Save" : "Turn on single sign-on"} onSubmit={save}>
      <FieldGroup
        title="Provider"
        description="Register Holdpoint there as a web application, then copy its details here."
      >
        <CodeBlock title="Redirect URI to give the provider" code={redirectUri} />
        <Field label="Issuer">
          <Input
            name="issuer"
            type="url"
            required
            placeholder="https://accounts.google.com"
            defaultValue={shown?.issuer}
          />
        </Field>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Client ID">
            <Input name="client_id" required autoComplete="off" defaultValue={shown?.client_id} />
          </Field>
          <Field label="Client secret" hint={provider && "Stored encrypted. Leave empty to keep it."}>
            <Input name="client_secret" type="password" autoComplete="new-password" required={!provider} />
          </Field>
        </div>
        <Field label="Name on the sign-in button" hint="The button reads “Continue with”, then this.">
          <Input name="label" maxLength={60} placeholder={DEFAULT_SSO_LABEL} defaultValue={shown?.label} />
        </Field>
      </FieldGroup>

      <FieldGroup title="Who gets in" description="People are matched to accounts by their email address.">
        <Field
          label="Allowed email domains"
          hint="Anyone in these gets an account at their first sign-in. Leave empty to admit only people who have one or are invited."
        >
          <Input
            name="allowed_domains"
            placeholder="example.com, example.org"
            defaultValue={shown?.allowed_domains.join(", ")}
          />
        </Field>
        <Field label="Role of new accounts">
          <Select name="default_role" className="w-52" defaultValue={shown?.default_role}>
            <option value="member">Member</option>
            <option value="approver">Approver</option>
          </Select>
        </Field>
        <Checkbox
          name="trust_unverified_emails"
          defaultChecked={shown?.trust_unverified_emails}
          label="Trust addresses that the provider does not mark as verified"
          hint="Only if nobody can choose their own address there: otherwise one person could sign in as another."
        />
        <Switch
          name="sso_only"
          path="password_login"
          disabled={!provider}
          defaultChecked={shown?.password_login === false}
          label="Turn off password login"
          hint="First sign in through the provider once. Tokens keep working."
        />
      </FieldGroup>
    </SaveForm>
  );
}
