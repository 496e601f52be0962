"use client";

import Form from "next/form";
import type { ReactNode } from "react";
import { Input, Select } from "@/app/ui/field";
import type { Rule, RuleAction } from "@/lib/protocol/rules";

interface RuleFiltersProps {
  path: string;
  scope: Rule["scope"];
  q: string;
  action?: RuleAction;
}

export function RuleFilters({ path, scope, q, action }: RuleFiltersProps): ReactNode {
  return (
    <Form action={path} scroll={false} role="search" className="flex grow gap-2 sm:max-w-sm">
      <input type="hidden" name="scope" value={scope} />
      <Input
        type="search"
        name="q"
        aria-label="Search rules"
        placeholder="Search rules"
        maxLength={200}
        defaultValue={q}
      />
      <Select
        name="action"
        aria-label="Show"
        defaultValue={action}
        onChange={(event) => event.target.form?.requestSubmit()}
        className="w-28 shrink-0"
      >
        <option value="">All</option>
        <option value="allow">Allow</option>
        <option value="ask">Ask</option>
        <option value="deny">Deny</option>
      </Select>
    </Form>
  );
}
