import type { ReactNode } from "react";
import { api } from "@/app/ui/api";
import { FormDialog } from "@/app/ui/dialog";
import { Field, Input, Textarea } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { ownBranchOf } from "@/lib/protocol/outgoing";
import type { Session } from "@/lib/protocol/sessions";

export function PullRequestDialog({ session, onClose }: { session: Session; onClose(): void }): ReactNode {
  const submit = (form: FormData): Promise<unknown> =>
    api("POST /v1/sessions/:id/pull-request", {
      params: { id: session.id },
      body: {
        title: fieldText(form, "title"),
        body: fieldText(form, "body"),
        branch: fieldText(form, "branch") || null,
      },
    });
  return (
    <FormDialog
      title="Open a pull request"
      description="It proposes this session's commits. You see them in the chat before anything is pushed."
      submitLabel="Continue"
      refresh={false}
      onSubmit={submit}
      onClose={onClose}
    >
      <Field label="Title">
        <Input name="title" required maxLength={250} defaultValue={session.title ?? ""} autoComplete="off" />
      </Field>
      <Field label="Description">
        <Textarea name="body" rows={5} maxLength={60_000} />
      </Field>
      <Field
        label="Branch"
        hint={`If empty, the new branch that this session last pushed, or else ${ownBranchOf(session.id)}.`}
      >
        <Input name="branch" autoComplete="off" autoCapitalize="off" spellCheck={false} className="font-mono" />
      </Field>
    </FormDialog>
  );
}
