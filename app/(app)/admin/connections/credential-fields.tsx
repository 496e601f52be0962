"use client";

import { type ReactNode, useState } from "react";
import { Field, Input, LITERAL, Select, Textarea } from "@/app/ui/field";
import { fieldPairs, fieldText } from "@/app/ui/field-text";
import type { Credential } from "@/lib/protocol/connections";
import type { Preset } from "./presets";

const SECRET = { ...LITERAL, type: "password", autoComplete: "new-password" };

/** Empty where nothing was typed, which keeps what is stored. */
export function readCredential(form: FormData, preset: Preset, url: string): Credential {
  const token = fieldText(form, "token").trim();
  if (token) return preset.token?.credential(token, url) ?? { headers: { Authorization: `Bearer ${token}` } };
  const login = { username: fieldText(form, "username"), password: fieldText(form, "password") };
  if (login.username || login.password) return { login };
  const headers = fieldPairs(form, "headers");
  return headers ? { headers } : {};
}

/** `isStored` says that leaving them empty keeps a credential. */
export function CredentialFields({ preset, isStored }: { preset: Preset; isStored: boolean }): ReactNode {
  const [scheme, setScheme] = useState("token");
  const hint = isStored ? "Leave empty to keep the stored credential." : "Stored encrypted, and never shown again.";
  const token = (
    <Field label="Token" path="headers login" hint={[preset.token?.hint, hint].filter(Boolean).join(" ")}>
      <Input name="token" {...SECRET} />
    </Field>
  );
  if (preset.token) return token;
  return (
    <>
      <Field label="Signs in with">
        <Select value={scheme} onChange={(event) => setScheme(event.target.value)}>
          <option value="token">A bearer token</option>
          <option value="login">A user name and password</option>
          <option value="headers">Other headers</option>
        </Select>
      </Field>
      {scheme === "token" && token}
      {scheme === "login" && (
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="User name" path="login login.username">
            <Input name="username" {...LITERAL} />
          </Field>
          <Field label="Password" path="login.password" hint={hint}>
            <Input name="password" {...SECRET} />
          </Field>
        </div>
      )}
      {scheme === "headers" && (
        <Field label="Headers" hint={`One a line. ${hint}`}>
          <Textarea name="headers" rows={2} placeholder="X-Api-Key: …" {...LITERAL} />
        </Field>
      )}
    </>
  );
}
