"use client";

import Form from "next/form";
import Link from "next/link";
import type { ChangeEvent, ReactNode } from "react";
import { Badge } from "@/app/ui/badge";
import { Button, buttonClass } from "@/app/ui/button";
import { Field, Input, Select } from "@/app/ui/field";
import type { AuditFilters } from "@/lib/protocol/audit";
import type { Person } from "@/lib/protocol/common";
import { DayField } from "./day-field";

const SUBJECTS = {
  call: "Tool calls",
  approval: "Approvals",
  rule: "Rules",
  user: "Users",
  login: "Logins",
  password: "Passwords",
  token: "Tokens",
  invitation: "Invitations",
  device: "Devices",
  session: "Sessions",
  run: "Stopped runs",
  files: "Restored files",
  schedule: "Schedules",
  workspace: "Workspaces",
  connection: "Connections",
  skill: "Skills",
  memory: "Memories",
  provider: "Model providers",
  mcp_server: "MCP servers",
  webhook: "Webhooks",
  settings: "Settings",
  sso: "Single sign-on",
  audit: "Exports of this log",
};

/** Filters that only a link sets: the form has no control for them. */
const CARRIED = ["session_id", "run_id", "tool"] as const;

function submit(event: ChangeEvent<HTMLSelectElement>): void {
  event.target.form?.requestSubmit();
}

export function Filters({ filters, people }: { filters: AuditFilters; people: Person[] }): ReactNode {
  const { action } = filters;
  const subjects = action && !(action in SUBJECTS) ? { ...SUBJECTS, [action]: action } : SUBJECTS;
  return (
    <Form action="/admin/audit" aria-label="Filters" className="flex flex-wrap items-end gap-3">
      <Field label="Search" className="grow basis-full">
        <Input
          type="search"
          name="q"
          maxLength={500}
          placeholder="A command, tool, rule, name or email"
          defaultValue={filters.q}
        />
      </Field>
      <Field label="Kind" className="grow basis-32">
        <Select name="action" defaultValue={action} onChange={submit}>
          <option value="">Everything</option>
          {Object.entries(subjects).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Person" className="grow basis-32">
        <Select name="user_id" defaultValue={filters.user_id} onChange={submit}>
          <option value="">Anyone</option>
          {people
            .toSorted((a, b) => a.name.localeCompare(b.name, "en"))
            .map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
        </Select>
      </Field>
      <Field label="Verdict" className="grow basis-24">
        <Select name="verdict" defaultValue={filters.verdict} onChange={submit}>
          <option value="">Any</option>
          <option value="allow">Allow</option>
          <option value="ask">Ask</option>
          <option value="deny">Deny</option>
        </Select>
      </Field>
      <DayField label="From" name="since" value={filters.since} />
      <DayField label="To" name="until" value={filters.until} />
      <Button type="submit">Filter</Button>
      {Object.keys(filters).length > 0 && (
        <Link href="/admin/audit" className={buttonClass({ variant: "ghost" })}>
          Clear
        </Link>
      )}
      {CARRIED.filter((name) => filters[name]).map((name) => (
        <p key={name} className="basis-full">
          <input type="hidden" name={name} value={filters[name]} />
          <Badge tone="accent">
            Only {name.replace("_id", "")} {filters[name]}
          </Badge>
        </p>
      ))}
    </Form>
  );
}
