import { Check, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/app/ui/cn";
import { CodeText } from "@/app/ui/code";
import { Notice } from "@/app/ui/notice";
import { Time } from "@/app/ui/time";
import type { Approval } from "@/lib/protocol/approvals";
import { decidedCommand, describeProgress, type Receipt } from "@/lib/transcript/receipts";
import { describeOutcome } from "@/lib/transcript/words";

const COMMAND_CHARS = 300;

const LOOKS = {
  approved: { icon: Check, colour: "text-ok" },
  agreed: { icon: Check, colour: "text-muted" },
  denied: { icon: X, colour: "text-danger" },
  late: { icon: TriangleAlert, colour: "text-hold" },
};

/** Names a call whose card says the rest. */
export function OneLine({ command }: { command: string }): ReactNode {
  return (
    <code className="block min-w-0 truncate text-[0.8125rem] text-ink">
      <CodeText code={command.replace(/[ \t\n]+/g, " ").slice(0, COMMAND_CHARS)} reveal />
    </code>
  );
}

/** Each names its call, so that it cannot be taken for news of a card beside it. */
export function Receipts({ receipts, action }: { receipts: Receipt[]; action?: ReactNode }): ReactNode {
  const isLate = receipts.some(({ kind }) => kind === "late");
  return (
    <div
      role={isLate ? "alert" : "status"}
      className={cn("flex items-start gap-2 rounded-xl px-3.5 py-2.5", isLate ? "bg-hold-soft" : "border bg-sunken")}
    >
      <ul className="flex min-w-0 flex-1 flex-col gap-2">
        {receipts.map(({ approval_id, command, text, kind }) => {
          const { icon: Icon, colour } = LOOKS[kind];
          return (
            <li key={approval_id} className="flex gap-2.5">
              <Icon aria-hidden className={cn("mt-0.5 size-4 shrink-0", colour)} />
              <div className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-3">
                <OneLine command={command} />
                <p className={cn("wrap-anywhere", kind !== "late" && "text-muted")}>{text}</p>
              </div>
            </li>
          );
        })}
      </ul>
      {action}
    </div>
  );
}

/** For someone who followed a link to a card that has gone. Nothing while it still waits. */
export function Settled(props: { approval: Approval; viewerId: string; action?: ReactNode }): ReactNode {
  const { approval, viewerId, action } = props;
  const { outcome, closed_at, expires_at } = approval;
  if (!outcome) return null;
  const comment = outcome.status === "decided" && outcome.comment;
  return (
    <Notice tone="accent" role="status" title="This approval no longer waits" action={action}>
      <div className="my-1">
        <OneLine command={decidedCommand(approval)} />
      </div>
      <p>
        {describeOutcome(outcome, viewerId)}, <Time value={closed_at ?? expires_at} />. {describeProgress(approval)}
      </p>
      {comment && <p className="line-clamp-3 text-muted">“{comment}”</p>}
    </Notice>
  );
}
