"use client";

import { type ChangeEvent, type ReactNode, useMemo, useState } from "react";
import { api } from "@/app/ui/api";
import { changedFields } from "@/app/ui/changed-fields";
import { FormDialog } from "@/app/ui/dialog";
import { Checkbox, Field, Input, Select, Textarea } from "@/app/ui/field";
import { type Rule, type RuleDraft, reviewersSchema, ruleActionSchema } from "@/lib/protocol/rules";
import { Backtest } from "./backtest";
import { draftOf, formOf, type RuleForm } from "./rule-form";
import { SubjectSelect } from "./subject-select";
import { SUBJECTS } from "./subjects";
import { DraftTester } from "./tester";

interface RuleDialogProps {
  scope: RuleDraft["scope"];
  /** The rule to edit; without one, a rule is added. */
  rule?: Rule;
  onClose(): void;
}

type TextField = "toolName" | "pattern" | "note" | "expires" | "match" | "notMatch";

const query = { duplicate: "refuse" } as const;

const CODE = { className: "font-mono", spellCheck: false, autoCapitalize: "none", autoComplete: "off" };

export function RuleDialog({ scope, rule, onClose }: RuleDialogProps): ReactNode {
  const [form, setForm] = useState(() => formOf(rule));
  const set = (changes: Partial<RuleForm>): void => setForm({ ...form, ...changes });
  const bound = (name: TextField) => ({
    value: form[name],
    onChange: (event: ChangeEvent<{ value: string }>) => set({ [name]: event.target.value }),
  });
  const draft = draftOf(form, scope, rule?.enabled ?? true);
  // Examples are checked on saving, and a disabled rule is tried as it would be when on.
  const tried = useMemo(() => ({ ...draftOf(form, scope, true), examples: null }), [form, scope]);
  const [opened] = useState(draft);
  const { pattern, hint } = SUBJECTS[form.subject];
  const isNamed = form.subject === "other";
  const Pattern = form.exact ? Textarea : Input;

  return (
    <FormDialog
      title={`${rule ? "Edit" : "Add"} ${scope === "team" ? "team" : "personal"} rule`}
      submitLabel="Save rule"
      wide
      onSubmit={() =>
        rule
          ? api("PATCH /v1/rules/:id", {
              params: { id: rule.id },
              query,
              body: changedFields({ ...opened, enabled: draft.enabled }, draft),
            })
          : api("POST /v1/rules", { body: draft, query })
      }
      onClose={onClose}
    >
      <div className="flex flex-wrap gap-3 *:grow *:basis-36">
        <Field label="Action" path="action">
          <Select value={form.action} onChange={(event) => set({ action: ruleActionSchema.parse(event.target.value) })}>
            <option value="deny">Deny</option>
            <option value="ask">Ask</option>
            <option value="allow">Allow</option>
          </Select>
        </Field>
        <Field label="Applies to">
          <SubjectSelect value={form.subject} onChange={(subject) => set({ subject })} />
        </Field>
        {form.action === "ask" && scope === "team" && (
          <Field label="Who decides" path="reviewers">
            <Select
              value={form.reviewers}
              onChange={(event) => set({ reviewers: reviewersSchema.parse(Number(event.target.value)) })}
            >
              <option value={0}>The session's owner</option>
              <option value={1}>One reviewer</option>
              <option value={2}>Two reviewers</option>
            </Select>
          </Field>
        )}
      </div>
      {isNamed && (
        <Field label="Tool" path="tool" hint={hint}>
          <Input required placeholder={pattern} {...CODE} {...bound("toolName")} />
        </Field>
      )}
      {(!isNamed || form.exact) && (
        <Field
          label="Pattern"
          path="pattern"
          hint={form.exact ? "The call's own text, character for character." : hint}
        >
          <Pattern required placeholder={isNamed ? undefined : pattern} {...CODE} {...bound("pattern")} />
        </Field>
      )}
      <Field label="Note" path="note" hint="Shown to the person and to the model when the rule applies.">
        <Input maxLength={1000} {...bound("note")} />
      </Field>
      <details open={Boolean(rule?.exact || rule?.expires_at || rule?.examples)}>
        <summary className="w-fit cursor-pointer rounded font-medium text-muted hover:text-ink">
          Expiry, examples and exact matching
        </summary>
        <div className="mt-3 grid gap-4 sm:grid-cols-2">
          <Field
            label="Should match"
            path="examples examples.match"
            hint="One example a line. The rule is saved only if all hold."
          >
            <Textarea rows={2} {...CODE} {...bound("match")} />
          </Field>
          <Field label="Should not match" path="examples.not_match">
            <Textarea rows={2} {...CODE} {...bound("notMatch")} />
          </Field>
          <Field label="Expires" path="expires_at">
            <Input type="datetime-local" max="9999-12-30T00:00" {...bound("expires")} />
          </Field>
          <Checkbox
            label="Exact"
            hint="Take * as a plain character."
            className="self-end"
            checked={form.exact}
            onChange={(event) => set({ exact: event.target.checked })}
          />
        </div>
      </details>
      <DraftTester about={form.subject} draft={tried.tool && tried.pattern ? tried : undefined} replaces={rule?.id} />
      {/* The key drops a result that no longer describes what is typed. */}
      <Backtest
        key={JSON.stringify([draft.action, draft.tool, draft.pattern, draft.exact])}
        draft={draft}
        replaces={rule?.id}
      />
    </FormDialog>
  );
}
