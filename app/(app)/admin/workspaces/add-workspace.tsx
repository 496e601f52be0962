"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { MemberFields } from "@/app/(app)/admin/member-fields";
import { type Candidate, readMembers } from "@/app/(app)/admin/members";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { Field, Input, Select } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import type { ConnectionInfo } from "@/lib/protocol/connections";
import { ConnectionField, readConnection } from "./connection-field";
import { readSettings, SettingFields } from "./setting-fields";
import { WorkspaceDialog } from "./workspace-dialog";

const SOURCES = {
  git_url: {
    label: "Repository address",
    placeholder: "https://github.com/team/project.git",
    hint: "Each session gets its own clone.",
  },
  path: {
    label: "Path on the server",
    placeholder: "/srv/project",
    hint: "Every session works on these same files.",
  },
};
type Source = keyof typeof SOURCES;

export function AddWorkspace({
  people,
  connections,
}: {
  people: Candidate[];
  connections: ConnectionInfo[];
}): ReactNode {
  const [open, setOpen] = useState(false);
  const [source, setSource] = useState<Source>("git_url");
  const { label, placeholder, hint } = SOURCES[source];
  const add = (form: FormData, _: FormData, strict: boolean): Promise<unknown> =>
    api("POST /v1/workspaces", {
      body: {
        name: fieldText(form, "name"),
        [source]: fieldText(form, "source"),
        ...readConnection(form),
        ...readSettings(form),
        members: readMembers(form),
        strict,
      },
    });
  return (
    <>
      <Button variant="primary" icon={Plus} onClick={() => setOpen(true)}>
        Add workspace
      </Button>
      {open && (
        <WorkspaceDialog title="Add a workspace" submitLabel="Add" onSubmit={add} onClose={() => setOpen(false)}>
          <Field label="Name">
            <Input name="name" required maxLength={100} autoComplete="off" />
          </Field>
          <Field label="Kind">
            <Select value={source} onChange={(event) => setSource(event.target.value as Source)}>
              <option value="git_url">Git repository</option>
              <option value="path">Directory on the server</option>
            </Select>
          </Field>
          <Field label={label} path={source} hint={hint}>
            <Input
              name="source"
              required
              placeholder={placeholder}
              autoComplete="off"
              autoCapitalize="off"
              spellCheck={false}
              className="font-mono"
            />
          </Field>
          {source === "git_url" && <ConnectionField connections={connections} />}
          <MemberFields people={people} />
          <SettingFields />
        </WorkspaceDialog>
      )}
    </>
  );
}
