import { type ReactNode, useState } from "react";
import { MemberPicker } from "@/app/(app)/admin/member-fields";
import { type Candidate, memberChanges, readMembers } from "@/app/(app)/admin/members";
import { useViewer } from "@/app/(app)/shell/shell";
import { api } from "@/app/ui/api";
import { Dialog, FormDialog } from "@/app/ui/dialog";
import { Field, Select } from "@/app/ui/field";
import { useLoaded } from "@/app/ui/use-api";
import { Waiting } from "@/app/ui/waiting";
import type { WorkspaceChanges, WorkspaceInfo } from "@/lib/protocol/workspaces";

async function fetchPeople(cursor?: string): Promise<Candidate[]> {
  const { people, next_cursor } = await api("GET /v1/people", { query: { limit: 1000, cursor } });
  if (next_cursor) people.push(...(await fetchPeople(next_cursor)));
  return people.sort((a, b) => a.name.localeCompare(b.name));
}

interface ShareProjectDialogProps {
  project: WorkspaceInfo;
  onSave(changes: WorkspaceChanges): Promise<void>;
  onClose(): void;
}

export function ShareProjectDialog({ project, onSave, onClose }: ShareProjectDialogProps): ReactNode {
  const { name, members, owner } = project;
  const viewer = useViewer();
  const people = useLoaded("people", () => fetchPeople());
  const [audience, setAudience] = useState(!members ? "everyone" : members.length > 0 ? "chosen" : "private");
  const title = `Share ${name}`;
  if (!people.data) {
    return (
      <Dialog title={title} onClose={onClose}>
        <Waiting {...people} />
      </Dialog>
    );
  }

  function save(form: FormData, opened: FormData): Promise<void> {
    // An admin who looks after someone else's project has it only as a member.
    const self = owner?.id === viewer.id ? [] : [viewer.id];
    if (audience === "private") return onSave({ members: self });
    const read = (fields: FormData): string[] | null =>
      fields.get("audience") === "everyone" ? null : [...self, ...(readMembers(fields) ?? [])];
    return onSave(memberChanges(read(opened), read(form)));
  }

  return (
    <FormDialog
      title={title}
      description="Its members can read and change its files and memories. Your sessions in it stay private."
      submitLabel="Save"
      refresh={false}
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Open to" path="members add_members remove_members">
        <Select name="audience" value={audience} onChange={(event) => setAudience(event.target.value)}>
          <option value="private">Only you</option>
          <option value="chosen">Chosen people</option>
          <option value="everyone">Everyone</option>
        </Select>
      </Field>
      {audience === "chosen" && <MemberPicker people={people.data} chosen={members ?? []} />}
    </FormDialog>
  );
}
