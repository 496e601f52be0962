"use client";

import { type ReactNode, useMemo, useState } from "react";
import { MODE_ORDER, MODES } from "@/app/(app)/composer/modes";
import type { BodyOf } from "@/app/ui/api";
import { Badge } from "@/app/ui/badge";
import { InlineCode } from "@/app/ui/code";
import { Field, Select, Textarea } from "@/app/ui/field";
import { plural } from "@/app/ui/format";
import { ErrorNotice } from "@/app/ui/notice";
import { Card } from "@/app/ui/sections";
import { useApi } from "@/app/ui/use-api";
import { useDebounced } from "@/app/ui/use-debounced";
import { useHydrated } from "@/app/ui/use-hydrated";
import { type Mode, modeSchema } from "@/lib/protocol/common";
import { outgoingArgumentsOf } from "@/lib/protocol/outgoing";
import type { CheckBody, CheckResult } from "@/lib/protocol/policy";
import type { Rule } from "@/lib/protocol/rules";
import { ActionBadge, shortened } from "./rule-text";
import { SubjectSelect } from "./subject-select";
import { SUBJECTS, type Subject } from "./subjects";

function callOf(subject: Subject, text: string, use: string): Pick<CheckBody, "tool" | "arguments"> {
  const name = text.trim();
  if (subject === "shell") return { tool: "shell", arguments: { command: text, ...(use && { use: [use] }) } };
  if (subject === "request" || subject === "push")
    return { tool: subject, arguments: outgoingArgumentsOf(subject, name) };
  if (subject === "sql") {
    const [, connection = "", query = ""] = /^(\S*)\s*(.*)$/s.exec(name) ?? [];
    return { tool: "sql", arguments: { connection, query } };
  }
  if (subject === "other") return { tool: name, arguments: {} };
  if (subject !== "network") return { tool: subject, arguments: { file_path: name } };
  return name.includes("://")
    ? { tool: "webfetch", arguments: { url: name } }
    : { tool: "network", arguments: { host: name } };
}

type Unsaved = Pick<BodyOf<"POST /v1/policy/check">, "draft" | "replaces">;

/** Judges what is typed, and again whenever the page's `rules` change. */
export function Tester({ rules }: { rules: Rule[] }): ReactNode {
  return (
    <Card role="region" aria-label="Tester">
      <Trial label="Try a call (nothing runs)" about="shell" rules={rules} />
    </Card>
  );
}

/** Judges what is typed as it would be once the draft is saved. */
export function DraftTester({ about, ...unsaved }: { about: Subject } & Unsaved): ReactNode {
  return (
    <section aria-label="Try this rule" className="rounded-xl border bg-sunken p-3">
      <Trial label="Try it before you save (nothing runs)" about={about} {...unsaved} />
    </section>
  );
}

function Trial({
  label,
  about,
  rules,
  draft,
  replaces,
}: { label: string; about: Subject; rules?: Rule[] } & Unsaved): ReactNode {
  const [chosen, setSubject] = useState<Subject | null>(null);
  const subject = chosen ?? about;
  const hydrated = useHydrated();
  const [text, setText] = useState("");
  const [mode, setMode] = useState<Mode>("default");
  const [use, setUse] = useState("");
  const routes = useApi("GET /v1/connections", {}).data?.connections.filter(({ kind }) => kind === "tcp") ?? [];
  const trial = useMemo(
    () => ({ body: { ...callOf(subject, text, use), mode, draft, replaces }, rules }),
    [subject, text, use, mode, draft, replaces, rules],
  );

  return (
    <>
      <div className="flex flex-wrap items-start gap-3">
        <Field label={label} className="grow-4 basis-72">
          <Textarea
            rows={1}
            readOnly={!hydrated}
            value={text}
            onChange={(event) => setText(event.target.value)}
            placeholder={SUBJECTS[subject].trial}
            spellCheck={false}
            autoCapitalize="none"
            className="field-sizing-content max-h-48 min-h-9 resize-none py-[7px] font-mono"
          />
        </Field>
        <Field label="Kind" className="grow basis-32">
          <SubjectSelect value={subject} onChange={setSubject} />
        </Field>
        {subject === "shell" && routes.length > 0 && (
          <Field label="Uses" className="grow basis-24">
            <Select value={use} onChange={(event) => setUse(event.target.value)}>
              <option value="">Nothing</option>
              {routes.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Field>
        )}
        <Field label="Mode" className="grow basis-24">
          <Select value={mode} onChange={(event) => setMode(modeSchema.parse(event.target.value))}>
            {MODE_ORDER.map((value) => (
              <option key={value} value={value}>
                {MODES[value].label}
              </option>
            ))}
          </Select>
        </Field>
      </div>
      <div aria-live="polite">{text.trim() && <Verdict trial={trial} />}</div>
    </>
  );
}

function Verdict({ trial }: { trial: { body: BodyOf<"POST /v1/policy/check">; rules?: Rule[] } }): ReactNode {
  const asked = useDebounced(trial);
  const { data, error, loading } = useApi("POST /v1/policy/check", asked && { body: asked.body }, {
    reloadOn: asked,
    keepPrevious: true,
  });
  return (
    <div aria-busy={loading || asked !== trial}>
      <ErrorNotice error={error} className="mt-4" />
      {data && <Result result={data} />}
      {data && asked?.body.draft && <p className="mt-2 text-muted">{shareOfDraft(data)}</p>}
    </div>
  );
}

/** Only the draft has no id. */
function shareOfDraft({ rule, parts }: CheckResult): string {
  if (rule && !rule.id) return "This rule decides it.";
  return parts.some((part) => part.rule && !part.rule.id)
    ? "This rule decides only a part of it."
    : "This rule does not decide it.";
}

function Result({ result }: { result: CheckResult }): ReactNode {
  const parts = result.parts.map((part, position) => ({ ...part, position }));
  return (
    <div className="mt-4 flex flex-col gap-3">
      <p data-testid="verdict" className="flex items-baseline gap-2 font-medium">
        <ActionBadge action={result.verdict} />
        <span className="min-w-0 wrap-anywhere">
          {result.reason}{" "}
          {result.reviewers > 0 && <Badge tone="accent">Needs {plural(result.reviewers, "reviewer")}</Badge>}
        </span>
      </p>
      {parts.length > 1 && (
        <ol aria-label="Parts" className="divide-y rounded-xl border bg-sunken">
          {parts.map((part) => (
            <li key={part.position} className="flex items-baseline gap-2 px-3 py-2">
              <ActionBadge action={part.verdict} />
              <div className="grid min-w-0 flex-1 items-baseline gap-x-4 gap-y-0.5 sm:grid-cols-[2fr_3fr]">
                <span className="min-w-0">
                  <InlineCode>{shortened(part.text)}</InlineCode>
                </span>
                <span className="text-muted wrap-anywhere">{part.reason}</span>
              </div>
            </li>
          ))}
        </ol>
      )}
    </div>
  );
}
