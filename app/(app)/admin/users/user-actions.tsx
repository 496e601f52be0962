"use client";

import { KeyRound, LockKeyhole, Pencil, ScrollText, UserCheck, UserX, Wallet } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { BodyOf } from "@/app/ui/api";
import { api } from "@/app/ui/api";
import { changedFields } from "@/app/ui/changed-fields";
import { FormDialog } from "@/app/ui/dialog";
import { Field } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { Menu, MenuItem, MenuSeparator } from "@/app/ui/menu";
import { fieldMoney, MoneyInput } from "@/app/ui/money-input";
import { NewPasswordField } from "@/app/ui/new-password-field";
import type { User } from "@/lib/protocol/users";
import { EmailAndRoleFields, NameField, readEmailAndRole } from "./person-fields";

function readPerson(form: FormData): Pick<User, "name" | "email" | "role"> {
  return { name: fieldText(form, "name"), ...readEmailAndRole(form) };
}

export function UserActions({ user, isSelf }: { user: User; isSelf: boolean }): ReactNode {
  const router = useRouter();
  const [dialog, setDialog] = useState<"edit" | "password" | "budget" | "disable" | "enable" | null>(null);
  const close = (): void => setDialog(null);
  const update = (body: BodyOf<"PATCH /v1/users/:id">): Promise<User> =>
    api("PATCH /v1/users/:id", { params: { id: user.id }, body });
  const isOther = !isSelf && !user.built_in;

  return (
    <>
      <Menu trigger={`Actions for ${user.name}`}>
        {!user.built_in && (
          <MenuItem icon={Pencil} onSelect={() => setDialog("edit")}>
            Edit
          </MenuItem>
        )}
        {isOther && (
          <MenuItem icon={LockKeyhole} onSelect={() => setDialog("password")}>
            Set password
          </MenuItem>
        )}
        <MenuItem icon={Wallet} onSelect={() => setDialog("budget")}>
          Set budget
        </MenuItem>
        <MenuItem icon={KeyRound} onSelect={() => router.push(isSelf ? "/account" : `/admin/users/${user.id}`)}>
          API tokens
        </MenuItem>
        <MenuItem icon={ScrollText} onSelect={() => router.push(`/admin/audit?user_id=${user.id}`)}>
          Audit log
        </MenuItem>
        {isOther && (
          <>
            <MenuSeparator />
            <MenuItem
              icon={user.disabled ? UserCheck : UserX}
              danger={!user.disabled}
              onSelect={() => setDialog(user.disabled ? "enable" : "disable")}
            >
              {user.disabled ? "Enable" : "Disable"}
            </MenuItem>
          </>
        )}
      </Menu>
      {dialog === "edit" && (
        <FormDialog
          title={`Edit ${user.name}`}
          submitLabel="Save"
          onSubmit={(form, opened) => update(changedFields(readPerson(opened), readPerson(form)))}
          onClose={close}
        >
          <NameField user={user} />
          <EmailAndRoleFields user={user} />
        </FormDialog>
      )}
      {dialog === "password" && (
        <FormDialog
          title={`Set a password for ${user.name}`}
          description="They are signed out everywhere, and told that you did this."
          submitLabel="Set password"
          onSubmit={(form) => update({ password: fieldText(form, "password") })}
          onClose={close}
        >
          <NewPasswordField />
        </FormDialog>
      )}
      {dialog === "budget" && (
        <FormDialog
          title={`Set a budget for ${user.name}`}
          submitLabel="Set budget"
          onSubmit={(form) => update({ monthly_budget: fieldMoney(form, "monthly_budget") })}
          onClose={close}
        >
          <Field label="Monthly budget" hint="They are warned at 80%, and their runs stop once it is spent.">
            <MoneyInput
              name="monthly_budget"
              placeholder="The team's default"
              defaultValue={user.monthly_budget ?? ""}
            />
          </Field>
        </FormDialog>
      )}
      {dialog === "disable" && (
        <FormDialog
          title={`Disable ${user.name}?`}
          description="They are signed out, their tokens are revoked and their runs stop. Their sessions are kept."
          submitLabel="Disable"
          danger
          onSubmit={() => update({ disabled: true })}
          onClose={close}
        />
      )}
      {dialog === "enable" && (
        <FormDialog
          title={`Enable ${user.name}?`}
          description="They can sign in again. Their old tokens stay revoked."
          submitLabel="Enable"
          onSubmit={() => update({ disabled: false })}
          onClose={close}
        />
      )}
    </>
  );
}
