import {
  Ban,
  BookOpen,
  Bot,
  Brain,
  Database,
  FilePen,
  FilePlus,
  FileText,
  GitBranch,
  Globe,
  ListTodo,
  type LucideIcon,
  Paperclip,
  Plug,
  ScrollText,
  Search,
  SquareTerminal,
} from "lucide-react";
import type { ReactNode } from "react";
import { Summary } from "@/app/approval/headline";
import { Badge } from "@/app/ui/badge";
import { Spinner } from "@/app/ui/button";
import { CodeText } from "@/app/ui/code";
import { formatDuration } from "@/app/ui/format";
import { factsOf, type ToolIcon } from "@/lib/protocol/tools";
import type { CallItem } from "@/lib/transcript/items";
import { subjectOf } from "@/lib/transcript/words";
import { Fold } from "./fold";
import { ToolDetails } from "./tool-details";

const SUBJECT_CHARS = 200;

const ICONS: Record<ToolIcon, LucideIcon> = {
  terminal: SquareTerminal,
  output: ScrollText,
  file: FileText,
  new_file: FilePlus,
  pen: FilePen,
  search: Search,
  globe: Globe,
  list: ListTodo,
  clip: Paperclip,
  branch: GitBranch,
  database: Database,
  plug: Plug,
  agent: Bot,
  book: BookOpen,
  memory: Brain,
};

function Outcome({ call: { status, details, durationMs } }: { call: CallItem }): ReactNode {
  // "Failed" or "Cancelled" would invite a second try.
  if (details.outcome_unknown) return <Badge tone="hold">Outcome unknown</Badge>;
  switch (status) {
    case "waiting":
      return null;
    case "running":
      return (
        <span role="img" aria-label="Running" data-running>
          <Spinner className="size-3.5 text-accent" />
        </span>
      );
    case "ok":
    case "error":
      return (
        <>
          {(status === "error" || Boolean(details.exit_code)) && (
            <Badge tone="danger">{details.exit_code ? `Exit ${details.exit_code}` : "Failed"}</Badge>
          )}
          <span className="shrink-0 text-xs tabular-nums">{formatDuration(durationMs ?? 0)}</span>
        </>
      );
    case "denied":
      return <Badge tone="danger">Denied</Badge>;
    case "cancelled":
      return <Badge>Cancelled</Badge>;
    case "interrupted":
      return <Badge tone="hold">Interrupted</Badge>;
  }
}

/** The reason names the rule, and most reasons quote its note. */
function Refusal({
  call: {
    details: { refusal },
    approvals,
  },
}: {
  call: CallItem;
}): ReactNode {
  const outcome = approvals.at(-1)?.outcome;
  // A rule that settled a waiting card is named with that decision.
  if (!refusal || (outcome?.status === "decided" && outcome.comment === refusal.reason)) return null;
  const note = refusal.rule?.note;
  return (
    <p className="mb-1 flex gap-1.5 pl-6 text-xs text-muted">
      <Ban aria-hidden className="mt-px size-3.5 shrink-0 text-danger" />
      <span className="min-w-0 wrap-anywhere">
        {refusal.changes && (
          <span className="block">
            <Summary text={refusal.changes} />
          </span>
        )}
        {refusal.reason}
        {note && !refusal.reason.includes(note) && ` Note: ${note}`}
      </span>
    </p>
  );
}

/** It opens to `children`, or else to the call's details. */
export function ToolRow({ call, children }: { call: CallItem; children?: ReactNode }): ReactNode {
  const { icon, label } = factsOf(call.name);
  const Icon = ICONS[icon];
  const line = (
    <>
      <Icon aria-hidden />
      <span className="max-w-[55%] shrink-0 truncate">{label}</span>
      <code className="min-w-0 flex-1 truncate text-ink">
        <CodeText
          code={subjectOf(call)
            .replace(/[ \t\n]+/g, " ")
            .slice(0, SUBJECT_CHARS)}
          reveal
        />
      </code>
      <Outcome call={call} />
    </>
  );
  return (
    <>
      <Fold line={line}>{children ?? <ToolDetails call={call} />}</Fold>
      <Refusal call={call} />
    </>
  );
}
