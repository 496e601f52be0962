import { Ellipsis, Pencil, Trash2, Users } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { readSettings, SettingFields } from "@/app/(app)/admin/workspaces/setting-fields";
import { useActivity } from "@/app/(app)/shell/activity";
import { api } from "@/app/ui/api";
import { Button, IconButton } from "@/app/ui/button";
import { changedFields } from "@/app/ui/changed-fields";
import { FormDialog } from "@/app/ui/dialog";
import { Field, Input } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { Menu, MenuItem } from "@/app/ui/menu";
import { useHydrated } from "@/app/ui/use-hydrated";
import type { WorkspaceChanges, WorkspaceInfo } from "@/lib/protocol/workspaces";
import { ShareProjectDialog } from "./share-project-dialog";

const readForm = (form: FormData): WorkspaceChanges => ({ name: fieldText(form, "name"), ...readSettings(form) });

export function ProjectActions({ project }: { project: WorkspaceInfo }): ReactNode {
  const router = useRouter();
  const { reloadWorkspaces } = useActivity();
  const [dialog, setDialog] = useState<"share" | "edit" | "delete" | null>(null);
  const close = (): void => setDialog(null);
  const params = { id: project.id };

  async function change(changes: WorkspaceChanges): Promise<void> {
    await api("PATCH /v1/workspaces/:id", { params, body: { ...changes, strict: true } });
    await reloadWorkspaces();
  }

  async function destroy(): Promise<void> {
    await api("DELETE /v1/workspaces/:id", { params });
    router.replace("/projects");
    await reloadWorkspaces();
  }

  return (
    <>
      <Button icon={Users} disabled={!useHydrated()} onClick={() => setDialog("share")}>
        Share
      </Button>
      <Menu trigger={<IconButton icon={Ellipsis} label="Project actions" />}>
        <MenuItem icon={Pencil} hint="Name, instructions and setup." onSelect={() => setDialog("edit")}>
          Edit
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("delete")}>
          Delete
        </MenuItem>
      </Menu>
      {dialog === "share" && <ShareProjectDialog project={project} onSave={change} onClose={close} />}
      {dialog === "edit" && (
        <FormDialog
          title={`Edit ${project.name}`}
          submitLabel="Save"
          refresh={false}
          onSubmit={(form, opened) => change(changedFields(readForm(opened), readForm(form)))}
          onClose={close}
        >
          <Field label="Name">
            <Input name="name" required maxLength={100} defaultValue={project.name} autoComplete="off" />
          </Field>
          <SettingFields workspace={project} />
        </FormDialog>
      )}
      {dialog === "delete" && (
        <FormDialog
          danger
          title={`Delete “${project.name}”?`}
          description="Its files, instructions and memories are deleted for good, for all its members. Its sessions can still be read."
          submitLabel="Delete"
          refresh={false}
          onSubmit={destroy}
          onClose={close}
        />
      )}
    </>
  );
}
