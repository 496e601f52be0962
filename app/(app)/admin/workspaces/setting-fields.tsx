import type { ReactNode } from "react";
import { Field, LITERAL, Switch, Textarea } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { InstructionsField, readInstructions } from "@/app/ui/instructions-field";
import { MAX_SETUP_LENGTH, type WorkspaceChanges, type WorkspaceInfo } from "@/lib/protocol/workspaces";

export function readSettings(form: FormData): Pick<WorkspaceChanges, "instructions" | "setup" | "read_only"> {
  return {
    instructions: readInstructions(form),
    setup: fieldText(form, "setup").trim() || null,
    read_only: form.has("read_only"),
  };
}

/** What the team's workspaces and projects have alike. */
export function SettingFields({ workspace }: { workspace?: WorkspaceInfo }): ReactNode {
  const approval = workspace?.project ? "Colleagues' sessions judge it like any command." : "It gets the secrets.";
  return (
    <>
      <InstructionsField text={workspace?.instructions} rows={3} hint="The agent reads them in each session here." />
      <Field label="Setup command" hint={`Runs in the sandbox before a session's first step. ${approval}`}>
        <Textarea
          {...LITERAL}
          name="setup"
          rows={1}
          placeholder="npm ci"
          maxLength={MAX_SETUP_LENGTH}
          defaultValue={workspace?.setup ?? ""}
        />
      </Field>
      <Switch
        name="read_only"
        label="Read-only"
        hint="The agent can read and run what is there, and change nothing."
        defaultChecked={workspace?.read_only}
      />
    </>
  );
}
