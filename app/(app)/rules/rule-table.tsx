"use client";

import { CirclePause, CirclePlay, Pencil, Trash2, Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { Badge } from "@/app/ui/badge";
import { FormDialog } from "@/app/ui/dialog";
import { Menu, MenuItem, MenuSeparator } from "@/app/ui/menu";
import { ErrorNotice } from "@/app/ui/notice";
import { type Column, Table } from "@/app/ui/table";
import { Time, useNow } from "@/app/ui/time";
import { useAction } from "@/app/ui/use-action";
import type { Rule, RuleChanges } from "@/lib/protocol/rules";
import { RuleDialog } from "./rule-dialog";
import { RuleText } from "./rule-text";

interface RuleTableProps {
  rules: Rule[];
  viewer: { id: string; isAdmin: boolean };
  showsOwner: boolean;
}

function Expiry({ at }: { at: string }): ReactNode {
  const now = useNow(1000);
  if (now !== null && Date.parse(at) < now) return <Badge>Expired</Badge>;
  return (
    <Badge>
      Expires <Time value={at} />
    </Badge>
  );
}

export function RuleTable({ rules, viewer, showsOwner }: RuleTableProps): ReactNode {
  const [open, setOpen] = useState<{ dialog: "edit" | "promote" | "delete"; rule: Rule } | null>(null);
  const { run, error } = useAction();
  const close = (): void => setOpen(null);
  const change = (rule: Rule, changes: RuleChanges): Promise<Rule> =>
    api("PATCH /v1/rules/:id", { params: { id: rule.id }, body: changes, query: { duplicate: "refuse" } });
  const mayChange = (rule: Rule): boolean => viewer.isAdmin || rule.owner?.id === viewer.id;

  const actions: Column<Rule> = {
    header: "Actions",
    actions: true,
    cell: (rule) => (
      <Menu trigger={`Actions for ${rule.pattern.slice(0, 80)}`}>
        {rule.scope !== "session" && (
          <MenuItem icon={Pencil} onSelect={() => setOpen({ dialog: "edit", rule })}>
            Edit
          </MenuItem>
        )}
        <MenuItem
          icon={rule.enabled ? CirclePause : CirclePlay}
          onSelect={() => run(() => change(rule, { enabled: !rule.enabled }))}
        >
          {rule.enabled ? "Disable" : "Enable"}
        </MenuItem>
        {viewer.isAdmin && rule.scope === "user" && (
          <MenuItem icon={Users} onSelect={() => setOpen({ dialog: "promote", rule })}>
            Promote to team
          </MenuItem>
        )}
        <MenuSeparator />
        <MenuItem icon={Trash2} danger onSelect={() => setOpen({ dialog: "delete", rule })}>
          {showsOwner ? "Revoke" : "Delete"}
        </MenuItem>
      </Menu>
    ),
  };
  const columns: Column<Rule>[] = [
    {
      header: "Rule",
      className: "w-3/5",
      cell: (rule) => <RuleText rule={rule}>{rule.expires_at && <Expiry at={rule.expires_at} />}</RuleText>,
    },
    { header: showsOwner ? "Owner" : "Author", cell: (rule) => (showsOwner ? rule.owner : rule.author)?.name },
    { header: "Hits", numeric: true, cell: (rule) => rule.hits.toLocaleString("en") },
    {
      header: "Last hit",
      className: "text-muted",
      cell: (rule) => (rule.last_hit_at ? <Time value={rule.last_hit_at} /> : "Never"),
    },
    ...(rules.every(mayChange) ? [actions] : []),
  ];

  return (
    <>
      <ErrorNotice error={error} />
      <Table label="Rules" rows={rules} rowKey={(rule) => rule.id} columns={columns} />
      {open?.dialog === "edit" && (
        <RuleDialog scope={open.rule.scope === "team" ? "team" : "user"} rule={open.rule} onClose={close} />
      )}
      {open?.dialog === "promote" && (
        <FormDialog
          title="Promote this rule to the team?"
          description="It will hold for everyone, and only admins will be able to change it."
          submitLabel="Promote"
          onSubmit={() => change(open.rule, { scope: "team" })}
          onClose={close}
        >
          <RuleText rule={open.rule} />
        </FormDialog>
      )}
      {open?.dialog === "delete" && (
        <FormDialog
          title={showsOwner ? "Revoke this rule?" : "Delete this rule?"}
          description="It stops applying at once. The audit log keeps a record of it."
          submitLabel={showsOwner ? "Revoke" : "Delete"}
          danger
          onSubmit={() => api("DELETE /v1/rules/:id", { params: { id: open.rule.id } })}
          onClose={close}
        >
          <RuleText rule={open.rule} />
        </FormDialog>
      )}
    </>
  );
}
