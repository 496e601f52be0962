"use client";

import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { Button, IconButton } from "@/app/ui/button";
import { Dialog, DialogActions } from "@/app/ui/dialog";
import { Field, Input, Textarea } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { AppError } from "@/lib/protocol/errors";
import { MIN_SECRET_LENGTH, problemOfVariableName, type WorkspaceInfo } from "@/lib/protocol/workspaces";

export function SecretsDialog({ workspace, onClose }: { workspace: WorkspaceInfo; onClose(): void }): ReactNode {
  const { run, pending, error } = useAction();
  // A value cannot be read back, so removing one takes a second click.
  const [removing, setRemoving] = useState<string | null>(null);
  const names = workspace.secret_names ?? [];
  const change = (name: string, value: string | null): Promise<unknown> =>
    api("PATCH /v1/workspaces/:id", { params: { id: workspace.id }, body: { secrets: { [name]: value } } });

  async function save(form: HTMLFormElement): Promise<void> {
    const fields = new FormData(form);
    const name = fieldText(fields, "name").trim();
    // The server gives a bad name and a bad value the same path.
    const problem = problemOfVariableName(name);
    if (problem) throw new AppError("validation", `name: ${problem}`);
    await change(name, fieldText(fields, "value").trim());
    form.reset();
  }

  return (
    <Dialog
      title={`Secrets of ${workspace.name}`}
      description="Commands that a person or an allow rule approved get these as variables. Values are masked in output, which stops accidents but not someone who sets out to read them."
      onClose={onClose}
    >
      {names.length > 0 && (
        <ul aria-label="Stored secrets" className="divide-y rounded-lg border">
          {names.map((name) => (
            <li key={name} className="flex items-center justify-between gap-3 py-1.5 pr-1.5 pl-3">
              <span className="min-w-0 font-mono text-[0.8125rem] wrap-anywhere">{name}</span>
              {removing === name ? (
                <Button
                  variant="danger"
                  size="sm"
                  pending={pending}
                  onClick={() => run(() => change(name, null)).then(() => setRemoving(null))}
                >
                  Remove for good
                </Button>
              ) : (
                <IconButton icon={Trash2} label={`Remove ${name}`} size="sm" onClick={() => setRemoving(name)} />
              )}
            </li>
          ))}
        </ul>
      )}
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          const form = event.currentTarget;
          void run(() => save(form), form);
        }}
      >
        <Field label="Variable name">
          <Input
            name="name"
            autoFocus
            required
            placeholder="GIT_TOKEN"
            autoComplete="off"
            autoCapitalize="characters"
            spellCheck={false}
            className="font-mono"
          />
        </Field>
        <Field
          label="Value"
          path="secrets"
          hint="Stored encrypted and never shown again. Saving under the same name replaces it."
        >
          <Textarea
            name="value"
            required
            minLength={MIN_SECRET_LENGTH}
            rows={2}
            autoComplete="off"
            autoCapitalize="off"
            spellCheck={false}
            className="font-mono"
          />
        </Field>
        <ErrorNotice error={error} />
        <DialogActions>
          <Button onClick={onClose}>Done</Button>
          <Button type="submit" variant="primary" pending={pending}>
            Save secret
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
