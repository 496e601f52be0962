import type { ReactNode } from "react";
import { Badge } from "@/app/ui/badge";
import { InlineCode } from "@/app/ui/code";
import { plural } from "@/app/ui/format";
import { Notice } from "@/app/ui/notice";
import type { ComparedField, ImportBody, ImportReport, LeftOut } from "@/lib/protocol/rule-files";
import type { RuleDraft } from "@/lib/protocol/rules";
import { ActionBadge, RuleText, shortened } from "./rule-text";

type Line = ImportReport["rules"][number];

const SHOWN = 200;

const FIELDS: Record<ComparedField, [label: string, show: (rule: RuleDraft) => string | number]> = {
  action: ["Action", ({ action }) => action],
  pattern: ["Pattern", ({ pattern }) => pattern],
  reviewers: ["Reviewers", ({ reviewers }) => reviewers],
  enabled: ["State", ({ enabled }) => (enabled ? "enabled" : "disabled")],
  expires_at: ["Expiry", ({ expires_at }) => (expires_at ? new Date(expires_at).toLocaleString() : "never")],
  note: ["Note", ({ note }) => (note ? `“${note}”` : "none")],
  examples: [
    "Examples",
    ({ examples }) =>
      [...(examples?.match ?? []), ...(examples?.not_match.map((text) => `not ${text}`) ?? [])].join(", ") || "none",
  ],
};

/** What an import in this mode would do, the gravest first. */
export function ImportPreview({ report, mode }: { report: ImportReport; mode: ImportBody["mode"] }): ReactNode {
  const { rules, not_in_file, left_out, ignored_fields } = report;
  const matches = mode === "match";
  const lines = (wanted: (line: Line) => boolean): ReactNode[] => rules.filter(wanted).map(compared);
  const absent = not_in_file.map((rule) => <RuleText key={rule.id} rule={rule} />);
  return (
    <>
      {ignored_fields.length > 0 && (
        <Notice tone="hold">These fields are not part of a rule and are left out: {ignored_fields.join(", ")}.</Notice>
      )}
      <LostProtections leftOut={left_out} />
      {matches && <Group title="Will be removed" items={absent} />}
      <Group title="Will be added" items={lines(({ is_new, stored }) => is_new && !stored)} />
      <Group
        title="Will be added beside the rule you have"
        items={lines(({ is_new, stored }) => is_new && stored !== null)}
      />
      <Group
        title={matches ? "Will be changed" : "Edits that adding leaves out"}
        items={lines(({ is_new, status }) => !is_new && status === "changed")}
      />
      <Group title="No equivalent here" items={left_out.map(unmatched)} />
      <Group title="Already there" folded items={lines(({ is_new, status }) => !is_new && status === "same")} />
      <Group
        title="Repeated in the file"
        folded
        items={lines(({ is_new, status }) => !is_new && (status === "repeated" || status === "new"))}
      />
      {!matches && <Group title="Not in the file, and kept" folded items={absent} />}
    </>
  );
}

function LostProtections({ leftOut }: { leftOut: LeftOut[] }): ReactNode {
  const count = leftOut.filter(({ action }) => action === "deny" || action === "ask").length;
  if (count === 0) return null;
  return (
    <Notice tone="hold">
      {plural(count, "deny or ask rule")} of this file will not hold here. See “No equivalent here” below.
    </Notice>
  );
}

function Group({ title, items, folded }: { title: string; items: ReactNode[]; folded?: boolean }): ReactNode {
  if (items.length === 0) return null;
  const shown = items.slice(0, SHOWN).map((item, position) => ({ item, position }));
  return (
    <details open={!folded}>
      <summary className="w-fit cursor-pointer rounded font-medium">
        {title} <span className="font-normal text-muted">({items.length.toLocaleString("en")})</span>
      </summary>
      <ul aria-label={title} className="mt-2 divide-y rounded-xl border">
        {shown.map(({ item, position }) => (
          <li key={position} className="px-3 py-2">
            {item}
          </li>
        ))}
        {items.length > SHOWN && (
          <li className="px-3 py-2 text-muted">and {(items.length - SHOWN).toLocaleString("en")} more</li>
        )}
      </ul>
    </details>
  );
}

function compared({ rule, stored, differences, warning, remark }: Line): ReactNode {
  return (
    <>
      <RuleText rule={{ ...rule, warning }}>
        {rule.expires_at && <Badge>Until {new Date(rule.expires_at).toLocaleString()}</Badge>}
      </RuleText>
      <div className="ml-14 text-[0.8125rem] text-muted wrap-anywhere *:mt-0.5">
        {stored &&
          differences.map((field) => {
            const [label, show] = FIELDS[field];
            return (
              <p key={field}>
                {label}: {shortened(String(show(stored)))} now,{" "}
                <span className="font-medium text-ink">{shortened(String(show(rule)))}</span> in the file
              </p>
            );
          })}
        {remark && <p>{remark}</p>}
      </div>
    </>
  );
}

function unmatched({ line, action, text, reason }: LeftOut): ReactNode {
  return (
    <div className="flex items-baseline gap-2">
      {action ? <ActionBadge action={action} /> : <Badge className="w-12 justify-center">Other</Badge>}
      <div className="min-w-0">
        <InlineCode>{text}</InlineCode>
        <p className="mt-0.5 text-[0.8125rem] text-muted wrap-anywhere">
          Line {line}. {reason}
        </p>
      </div>
    </div>
  );
}
