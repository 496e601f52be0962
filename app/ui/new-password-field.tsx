import type { ReactNode } from "react";
import { PASSWORD_LENGTH } from "@/lib/protocol/users";
import { Field, Input } from "./field";

export function NewPasswordField({ label = "Password" }: { label?: string }): ReactNode {
  const { min, max } = PASSWORD_LENGTH;
  return (
    <Field label={label} hint={`At least ${min} characters.`}>
      <Input name="password" type="password" autoComplete="new-password" required minLength={min} maxLength={max} />
    </Field>
  );
}
