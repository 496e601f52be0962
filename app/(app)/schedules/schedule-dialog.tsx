"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { MODE_ORDER, MODES } from "@/app/(app)/composer/modes";
import { api, type BodyOf } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { changedFields } from "@/app/ui/changed-fields";
import { FormDialog } from "@/app/ui/dialog";
import { Field, Input, Select, Textarea } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { fieldMoney, MoneyInput } from "@/app/ui/money-input";
import type { Mode } from "@/lib/protocol/common";
import type { Schedule } from "@/lib/protocol/schedules";
import type { Choices } from "./choices";
import { TimingFields } from "./timing-fields";

export function NewScheduleButton({ choices }: { choices: Choices }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" icon={Plus} onClick={() => setOpen(true)}>
        New schedule
      </Button>
      {open && <ScheduleDialog choices={choices} onClose={() => setOpen(false)} />}
    </>
  );
}

function readSchedule(form: FormData): BodyOf<"POST /v1/schedules"> {
  return {
    name: fieldText(form, "name"),
    input: fieldText(form, "input"),
    cron: form.has("cron") ? fieldText(form, "cron") : null,
    timezone: fieldText(form, "timezone"),
    workspace_id: fieldText(form, "workspace_id") || null,
    mode: (fieldText(form, "mode") || undefined) as Mode | undefined,
    model: fieldText(form, "model") || null,
    budget: fieldMoney(form, "budget"),
  };
}

export function ScheduleDialog(props: { schedule?: Schedule; choices: Choices; onClose(): void }): ReactNode {
  const { schedule, choices, onClose } = props;
  const [mode, setMode] = useState(schedule?.mode ?? choices.defaultMode);
  const { workspace_id: workspaceId, model } = schedule ?? {};

  function save(form: FormData, opened: FormData): Promise<unknown> {
    if (!schedule) return api("POST /v1/schedules", { body: readSchedule(form) });
    const body = changedFields(readSchedule(opened), readSchedule(form));
    return api("PATCH /v1/schedules/:id", { params: { id: schedule.id }, body });
  }

  return (
    <FormDialog
      title={schedule ? `Edit ${schedule.name}` : "New schedule"}
      submitLabel="Save"
      wide
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Name">
        <Input name="name" required maxLength={100} defaultValue={schedule?.name} placeholder="Morning report" />
      </Field>
      <Field label="Task" hint="Each run is a new session that begins with this message.">
        <Textarea name="input" required rows={4} defaultValue={schedule?.input} />
      </Field>
      <TimingFields schedule={schedule} />
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label="Workspace">
          <Select name="workspace_id" defaultValue={workspaceId ?? ""}>
            <option value="">An empty folder each time</option>
            {workspaceId && !choices.workspaces.some(({ id }) => id === workspaceId) && (
              <option value={workspaceId}>No longer available</option>
            )}
            {choices.workspaces.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Mode" hint={choices.refusedModes[mode] ?? MODES[mode].hint}>
          <Select name="mode" value={mode} onChange={({ target }) => setMode(target.value as Mode)}>
            {MODE_ORDER.map((value) => (
              <option key={value} value={value} disabled={value in choices.refusedModes}>
                {MODES[value].label}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Model">
          <Select name="model" defaultValue={model ?? ""}>
            <option value="">The team's default</option>
            {[...new Set([model ?? [], choices.models].flat())].map((id) => (
              <option key={id}>{id}</option>
            ))}
          </Select>
        </Field>
        <Field label="Budget for one run">
          <MoneyInput name="budget" placeholder="No limit" defaultValue={schedule?.budget ?? ""} />
        </Field>
      </div>
    </FormDialog>
  );
}
