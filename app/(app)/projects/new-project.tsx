"use client";

import { Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useActivity } from "@/app/(app)/shell/activity";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { FormDialog } from "@/app/ui/dialog";
import { Field, Input } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { InstructionsField, readInstructions } from "@/app/ui/instructions-field";
import type { Session } from "@/lib/protocol/sessions";

export function NewProject(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" icon={Plus} onClick={() => setOpen(true)}>
        New project
      </Button>
      {open && <NewProjectDialog onClose={() => setOpen(false)} />}
    </>
  );
}

/** Makes an empty project and opens it, or turns a session's private folder into one. */
export function NewProjectDialog({ from, onClose }: { from?: Session; onClose(): void }): ReactNode {
  const router = useRouter();
  const { reloadWorkspaces } = useActivity();

  async function create(form: FormData): Promise<void> {
    const named = { name: fieldText(form, "name"), instructions: readInstructions(form) };
    const { id } = await api("POST /v1/workspaces", {
      body: { ...named, project: true, session_id: from?.id, strict: true },
    });
    await reloadWorkspaces();
    if (!from) router.push(`/projects/${id}`);
  }

  return (
    <FormDialog
      title={from ? "Keep as a project" : "New project"}
      description={`${from ? "This session's files move into it. " : ""}It is private until you share it.`}
      submitLabel="Create"
      refresh={false}
      onSubmit={create}
      onClose={onClose}
    >
      <Field label="Name">
        <Input name="name" required maxLength={100} autoComplete="off" defaultValue={from?.title?.slice(0, 100)} />
      </Field>
      <InstructionsField hint="Optional. The agent reads them in each of the project's sessions." />
    </FormDialog>
  );
}
