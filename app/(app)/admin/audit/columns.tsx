import type { ReactNode } from "react";
import { Summary } from "@/app/approval/headline";
import { RuleText } from "@/app/approval/rule-text";
import { Badge } from "@/app/ui/badge";
import { InlineCode } from "@/app/ui/code";
import type { Column } from "@/app/ui/table";
import { Time } from "@/app/ui/time";
import type { Tone } from "@/app/ui/tone";
import type { AuditEntry } from "@/lib/protocol/audit";
import type { ApprovalRow } from "./approval-row";
import { EntryDetails } from "./entry-details";
import { actionLabel, shortened, summaryOf } from "./summary";

type Row = AuditEntry & { approval: ApprovalRow | null };

const VERDICT_TONES: Record<string, Tone> = { allow: "ok", ask: "hold", deny: "danger" };

function Who({ actor, approval }: Row): ReactNode {
  return (
    <>
      {approval?.by.join(" and ") || actor?.name || <span className="text-muted">Server</span>}
      {approval?.owner && <p className="text-muted">for {approval.owner}</p>}
    </>
  );
}

function What({ action, verdict, approval }: Row): ReactNode {
  if (approval?.outcome)
    return <Badge tone={approval.outcome === "Approved" ? "ok" : "danger"}>{approval.outcome}</Badge>;
  return (
    <span className="flex items-center gap-2 whitespace-nowrap">
      {actionLabel(action)}
      {verdict && <Badge tone={VERDICT_TONES[verdict] ?? "neutral"}>{verdict}</Badge>}
    </span>
  );
}

function About(row: Row): ReactNode {
  const { command, editedFrom, rule, notes } = row.approval ?? { command: row.command, notes: [summaryOf(row)] };
  return (
    <div className="flex flex-col items-start gap-0.5">
      {row.tool && (
        <span className="line-clamp-3">
          <span className="mr-1.5 text-muted">{row.tool}</span>
          {command && <InlineCode>{shortened(command)}</InlineCode>}
        </span>
      )}
      {editedFrom && (
        <span className="line-clamp-2 text-muted">
          {editedFrom === command ? (
            "Edited first"
          ) : (
            <>
              Edited from <InlineCode>{shortened(editedFrom)}</InlineCode>
            </>
          )}
        </span>
      )}
      {rule && (
        <span className="line-clamp-2 text-muted">
          <RuleText rule={{ ...rule, pattern: shortened(rule.pattern) }} />
        </span>
      )}
      <span className="line-clamp-2 text-muted wrap-anywhere empty:hidden">
        <Summary text={shortened(notes.join(" · "))} />
      </span>
    </div>
  );
}

/** Rows hold only short text. A whole entry, which can be as large as a file, is fetched when it is opened. */
export const ENTRY_COLUMNS: Column<Row>[] = [
  { header: "When", className: "text-muted tabular-nums", cell: ({ at }) => <Time value={at} exact /> },
  { header: "Who", className: "min-w-36", cell: Who },
  { header: "What", cell: What },
  { header: "About", className: "w-full", cell: About },
  { header: "Details", actions: true, cell: ({ seq }) => <EntryDetails seq={seq} /> },
];
