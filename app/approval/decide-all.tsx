import { CheckCheck, X } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { Button } from "@/app/ui/button";
import { cn } from "@/app/ui/cn";
import { ErrorNotice } from "@/app/ui/notice";
import type { ApprovalRequest } from "@/lib/protocol/approvals";
import type { Receipt } from "@/lib/transcript/receipts";
import { openCard } from "./card-view";
import { useAnyDraft } from "./drafts";
import { anchorOf } from "./link";
import { OneLine } from "./receipts";
import { approves, useDecision, type ViewerIs } from "./use-decision";

const KINDS: Record<string, string> = {
  shell: "commands",
  write: "file changes",
  edit: "file changes",
  request: "requests",
  push: "pushes",
  sql: "statements",
  network: "hosts",
  task: "subagents",
};

interface DecideAllProps {
  runId: string;
  requests: ApprovalRequest[];
  viewerIs: ViewerIs;
  onDecided(receipts: Receipt[]): void;
}

/** One decision for a reply's like calls. It follows the last of their cards, and decides only those that it lists. */
export function DecideAll({ runId, requests, viewerIs, onDecided }: DecideAllProps): ReactNode {
  const ids = requests.map(({ approval_id }) => approval_id);
  const { submit, busy, armed, error } = useDecision(runId, ids, onDecided);
  const hasDraft = useAnyDraft(ids);
  const [first] = requests;
  if (!first || viewerIs === "onlooker") return null;
  const disabled = busy || !armed || hasDraft;
  const onClick = (decision: "once" | "deny") => (event: MouseEvent) => {
    if (event.detail <= 1) submit(() => ({ decision }));
  };

  return (
    <section
      aria-label="Decide together"
      data-deciding
      className={cn(
        "flex flex-col gap-3 rounded-2xl border bg-surface p-4",
        first.pattern_key ? "border-danger/50" : "border-hold-line",
      )}
    >
      <h2 className="text-[0.9375rem] font-semibold">
        Decide these {requests.length} {KINDS[first.tool] ?? "calls"} together?
      </h2>
      <ul className="divide-y overflow-clip rounded-xl border bg-sunken">
        {requests.map(({ approval_id, command }) => (
          <li key={approval_id}>
            <button
              type="button"
              title="Go to its card"
              onClick={() => openCard(document.getElementById(anchorOf(approval_id)))}
              className="block w-full px-3.5 py-1.5 text-left -outline-offset-2 hover:bg-hover pointer-coarse:py-2.5"
            >
              <OneLine command={command} />
            </button>
          </li>
        ))}
      </ul>
      {first.pattern_key && <p className="font-medium text-danger first-letter:uppercase">{first.description}</p>}
      <p className="text-muted">
        {hasDraft
          ? "One of them has your edit or comment. Decide that one on its card first."
          : "They are from one reply, and each has its card above."}
      </p>
      <ErrorNotice error={error} />
      <div className="flex gap-2 max-sm:*:flex-1">
        {approves(viewerIs, first) && (
          <Button variant="primary" icon={CheckCheck} disabled={disabled} onClick={onClick("once")}>
            Approve all {requests.length}
          </Button>
        )}
        <Button icon={X} disabled={disabled} onClick={onClick("deny")}>
          Deny all {requests.length}
        </Button>
      </div>
    </section>
  );
}
