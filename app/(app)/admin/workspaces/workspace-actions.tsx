"use client";

import { KeyRound, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { MemberFields } from "@/app/(app)/admin/member-fields";
import { type Candidate, memberChanges, readMembers } from "@/app/(app)/admin/members";
import { api } from "@/app/ui/api";
import { changedFields } from "@/app/ui/changed-fields";
import { FormDialog } from "@/app/ui/dialog";
import { Field, Input } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { Menu, MenuItem, MenuSeparator } from "@/app/ui/menu";
import type { ConnectionInfo } from "@/lib/protocol/connections";
import type { WorkspaceChanges, WorkspaceInfo } from "@/lib/protocol/workspaces";
import { ConnectionField, readConnection } from "./connection-field";
import { SecretsDialog } from "./secrets-dialog";
import { readSettings, SettingFields } from "./setting-fields";
import { WorkspaceDialog } from "./workspace-dialog";

function changesIn(form: FormData, opened: FormData): WorkspaceChanges {
  const read = (fields: FormData): WorkspaceChanges => ({
    name: fieldText(fields, "name"),
    ...readConnection(fields),
    ...readSettings(fields),
  });
  return { ...changedFields(read(opened), read(form)), ...memberChanges(readMembers(opened), readMembers(form)) };
}

export function WorkspaceActions({
  workspace,
  people,
  connections,
}: {
  workspace: WorkspaceInfo;
  people: Candidate[];
  connections: ConnectionInfo[];
}): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "secrets" | "remove" | null>(null);
  const close = (): void => setDialog(null);
  const params = { id: workspace.id };
  return (
    <>
      <Menu trigger={`Actions for ${workspace.name}`}>
        <MenuItem icon={Pencil} onSelect={() => setDialog("edit")}>
          Edit
        </MenuItem>
        <MenuItem icon={KeyRound} onSelect={() => setDialog("secrets")}>
          Secrets
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("remove")}>
          Remove
        </MenuItem>
      </Menu>
      {dialog === "edit" && (
        <WorkspaceDialog
          title={`Edit ${workspace.name}`}
          submitLabel="Save"
          onSubmit={(form, opened, strict) =>
            api("PATCH /v1/workspaces/:id", { params, body: { ...changesIn(form, opened), strict } })
          }
          onClose={close}
        >
          <Field label="Name">
            <Input name="name" required maxLength={100} defaultValue={workspace.name} autoComplete="off" />
          </Field>
          {workspace.kind === "git" && <ConnectionField connections={connections} chosen={workspace.connection_id} />}
          <MemberFields members={workspace.members} people={people} />
          <SettingFields workspace={workspace} />
        </WorkspaceDialog>
      )}
      {dialog === "secrets" && <SecretsDialog workspace={workspace} onClose={close} />}
      {dialog === "remove" && (
        <FormDialog
          title={`Remove ${workspace.name}?`}
          description="Its sessions can still be read, but not continued, and the work in a clone can still be downloaded. Its secrets are forgotten. No file is deleted."
          submitLabel="Remove"
          danger
          onSubmit={() => api("DELETE /v1/workspaces/:id", { params })}
          onClose={close}
        />
      )}
    </>
  );
}
