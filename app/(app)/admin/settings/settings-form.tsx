"use client";

import { type ReactNode, useState } from "react";
import { MODE_ORDER, MODES, type RefusedModes } from "@/app/(app)/composer/modes";
import { api } from "@/app/ui/api";
import { changedFields } from "@/app/ui/changed-fields";
import { Field, Input, Select, Switch, Textarea } from "@/app/ui/field";
import { FieldGroup } from "@/app/ui/field-group";
import { fieldMoney, MoneyInput } from "@/app/ui/money-input";
import { SaveForm } from "@/app/ui/save-form";
import { type Mode, modeSchema } from "@/lib/protocol/common";
import type { Settings } from "@/lib/protocol/settings";

const SECONDS_IN = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };

function settingsIn(form: FormData): Partial<Settings> {
  const number = (name: string): number => Number(form.get(name));
  return {
    default_mode: modeSchema.parse(form.get("default_mode")),
    approval_timeout_seconds: number("timeout") * number("timeout_unit"),
    request_hold_seconds: number("request_hold_seconds"),
    allow_yolo: form.has("allow_yolo"),
    members_may_allow_hosts: form.has("members_may_allow_hosts"),
    max_steps: number("max_steps"),
    max_active_runs_per_user: number("max_active_runs_per_user"),
    default_monthly_budget: fieldMoney(form, "default_monthly_budget"),
    output_compression: form.has("output_compression"),
    team_instructions: String(form.get("team_instructions")),
    sandbox_read_only_paths: String(form.get("sandbox_read_only_paths"))
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean),
    undo_points: form.has("undo_points"),
    retention_days: number("retention_days") || null,
  };
}

function DefaultMode({ initial, refused }: { initial: Mode; refused: RefusedModes }): ReactNode {
  const [mode, setMode] = useState(initial);
  return (
    <Field label="New sessions start in" hint={refused[mode] ?? `${MODES[mode].hint} People can choose another mode.`}>
      <Select
        name="default_mode"
        defaultValue={initial}
        onChange={({ target }) => setMode(modeSchema.parse(target.value))}
        className="w-52"
      >
        {MODE_ORDER.map((value) => (
          <option key={value} value={value}>
            {MODES[value].label}
          </option>
        ))}
      </Select>
    </Field>
  );
}

export function SettingsForm(props: { settings: Settings; refusedModes: RefusedModes }): ReactNode {
  // Fixed at the first render: if a refresh changed the fields, `save` would take that for an edit.
  const [settings] = useState(props.settings);
  const [lastSent, setLastSent] = useState<Partial<Settings>>(settings);
  const unit = Object.values(SECONDS_IN).find((seconds) => settings.approval_timeout_seconds % seconds === 0) ?? 1;

  async function save(form: FormData): Promise<void> {
    const wanted = settingsIn(form);
    await api("PATCH /v1/settings", { body: changedFields(lastSent, wanted) });
    setLastSent(wanted);
  }

  return (
    <SaveForm submitLabel="Save settings" onSubmit={save}>
      <FieldGroup
        title="Approvals"
        description="When a call waits for a person, for how long, and what people may allow."
      >
        <DefaultMode initial={settings.default_mode} refused={props.refusedModes} />
        <Field
          label="Deny unanswered calls after"
          path="approval_timeout_seconds"
          beside={
            <Select name="timeout_unit" aria-label="Unit of time" defaultValue={unit} className="w-28">
              {Object.entries(SECONDS_IN).map(([name, seconds]) => (
                <option key={name} value={seconds}>
                  {name}
                </option>
              ))}
            </Select>
          }
        >
          <Input
            name="timeout"
            type="number"
            min={1}
            required
            className="w-52"
            defaultValue={settings.approval_timeout_seconds / unit}
          />
        </Field>
        <Field label="Seconds that a script waits for its request" hint="After that, Holdpoint sends it once approved.">
          <Input
            name="request_hold_seconds"
            type="number"
            min={0}
            max={3600}
            required
            defaultValue={settings.request_hold_seconds}
            className="w-52"
          />
        </Field>
        <Switch
          name="allow_yolo"
          defaultChecked={settings.allow_yolo}
          label="Allow yolo mode"
          hint="Lets a session run calls without asking. Deny rules and reviewers still apply."
        />
        <Switch
          name="members_may_allow_hosts"
          defaultChecked={settings.members_may_allow_hosts}
          label="Members may allow network hosts"
          hint="When off, a host that no team rule allows needs a reviewer."
        />
      </FieldGroup>

      <FieldGroup title="The agent" description="What it is told, and how far one run may go.">
        <Field label="Team instructions" hint="Given to the model in every session, along with the session's own.">
          <Textarea name="team_instructions" rows={4} maxLength={50_000} defaultValue={settings.team_instructions} />
        </Field>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Steps in a run" hint="A run that reaches this ends with a message.">
            <Input name="max_steps" type="number" min={1} max={100_000} required defaultValue={settings.max_steps} />
          </Field>
          <Field label="Active runs for each person" hint="More are queued. Waiting runs do not count.">
            <Input
              name="max_active_runs_per_user"
              type="number"
              min={1}
              max={100_000}
              required
              defaultValue={settings.max_active_runs_per_user}
            />
          </Field>
        </div>
        <Field
          label="Monthly budget for each person"
          hint="Runs stop once it is spent. It counts models that have a price, and a person can be given their own under Users."
        >
          <MoneyInput
            name="default_monthly_budget"
            placeholder="No limit"
            defaultValue={settings.default_monthly_budget ?? ""}
            className="w-52"
          />
        </Field>
        <Switch
          name="output_compression"
          defaultChecked={settings.output_compression}
          label="Compress long tool output"
          hint="The model reads a shorter version, and can ask for the rest."
        />
      </FieldGroup>

      <FieldGroup title="Files" description="What commands can see, and what is kept.">
        <Field
          label="Extra read-only folders in the sandbox"
          hint="One absolute path a line, such as a toolchain in /opt. Everyone's commands can read them."
        >
          <Textarea
            name="sandbox_read_only_paths"
            rows={2}
            spellCheck={false}
            className="font-mono"
            defaultValue={settings.sandbox_read_only_paths.join("\n")}
          />
        </Field>
        <Switch
          name="undo_points"
          defaultChecked={settings.undo_points}
          label="Keep undo points"
          hint="Lets people see and restore the files that a turn changed."
        />
        <Field
          label="Days to keep an idle session's working files"
          hint="Then its private workspace, undo points and stored output are deleted. Messages and artifacts stay."
        >
          <Input
            name="retention_days"
            type="number"
            min={1}
            max={36_500}
            placeholder="Forever"
            className="w-52"
            defaultValue={settings.retention_days ?? ""}
          />
        </Field>
      </FieldGroup>
    </SaveForm>
  );
}
