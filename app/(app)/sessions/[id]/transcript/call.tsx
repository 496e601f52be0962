import { Check, Clock, FileDiff, MessageCircleQuestion, ShieldCheck, X } from "lucide-react";
import type { ReactNode } from "react";
import { focusComposer } from "@/app/(app)/composer/composer";
import { useChat } from "@/app/(app)/sessions/[id]/chat-context";
import { useViewer } from "@/app/(app)/shell/shell";
import { ApprovalCard } from "@/app/approval/approval-card";
import { Summary } from "@/app/approval/headline";
import { anchorOf } from "@/app/approval/link";
import { QuestionCard } from "@/app/approval/question-card";
import { cn } from "@/app/ui/cn";
import { type ApprovalOutcome, isDenial } from "@/lib/protocol/approvals";
import { describeSettled, settledChanges } from "@/lib/transcript/changes";
import type { CallItem, QuestionState } from "@/lib/transcript/items";
import { describeAnswer, describeOutcome, outputOf } from "@/lib/transcript/words";
import { TaskRow } from "./task";
import { ToolRow } from "./tool-row";

function Decided({ approvalId, outcome }: { approvalId: string; outcome: ApprovalOutcome }): ReactNode {
  const viewer = useViewer();
  const decided = outcome.status === "decided" ? outcome : null;
  const denied = decided && isDenial(decided.decision);
  const Icon = decided ? (denied ? X : Check) : Clock;
  return (
    <p id={anchorOf(approvalId)} className="mb-1 flex gap-1.5 pl-6 text-xs text-muted">
      <Icon aria-hidden className={cn("mt-px size-3.5 shrink-0", decided && (denied ? "text-danger" : "text-ok"))} />
      <span className="min-w-0 wrap-anywhere">
        {describeOutcome(outcome, viewer.id)}
        {decided?.comment && `: “${decided.comment}”`}
      </span>
    </p>
  );
}

function Changed({ call }: { call: CallItem }): ReactNode {
  const changes = settledChanges(call);
  if (!changes) return null;
  const Icon = changes.landed ? FileDiff : ShieldCheck;
  return (
    <p className="mb-1 flex gap-1.5 pl-6 text-xs text-muted">
      <Icon aria-hidden className="mt-px size-3.5 shrink-0" />
      <span className="min-w-0 wrap-anywhere">
        <Summary text={describeSettled(changes)} />
      </span>
    </p>
  );
}

function Answered({ question }: { question: QuestionState }): ReactNode {
  return (
    <div className="flex gap-2.5 rounded-xl border bg-surface px-3.5 py-2.5">
      <MessageCircleQuestion aria-hidden className="mt-0.5 size-4 shrink-0 text-muted" />
      <div className="min-w-0 whitespace-pre-wrap wrap-anywhere">
        <p className="text-muted">{question.request.question}</p>
        <p className="font-medium">{describeAnswer(question)}</p>
      </div>
    </div>
  );
}

/** When the button made the call, no model says how it went. */
function Proposal({ call }: { call: CallItem }): ReactNode {
  const { details } = call;
  const link = details.url && (
    <a href={details.url} target="_blank" rel="noreferrer" className="font-medium text-accent underline">
      {details.url.replace(/^https?:\/\//, "")}
    </a>
  );
  return <p className="mb-1 pl-6 wrap-anywhere empty:hidden">{link ? <>Opened {link}</> : outputOf(call)}</p>;
}

/** A card while it waits for a person; before and after that, one line. */
export function Call({ call }: { call: CallItem }): ReactNode {
  const viewer = useViewer();
  const { isOwner, onDecided } = useChat();
  const { question, approvals, runId } = call;
  const open = approvals.find(({ outcome }) => !outcome);

  if (runId && open) {
    return (
      <ApprovalCard
        key={open.request.approval_id}
        runId={runId}
        request={open.request}
        agreed={open.agreed}
        viewer={viewer}
        viewerIs={isOwner ? "owner" : "onlooker"}
        onDecided={onDecided}
      />
    );
  }
  if (question?.outcome) return <Answered question={question} />;
  if (runId && question) {
    return <QuestionCard runId={runId} request={question.request} mayAnswer={isOwner} onAnswered={focusComposer} />;
  }
  return (
    <div className="-my-1.5">
      {call.name === "task" ? <TaskRow call={call} /> : <ToolRow call={call} />}
      {approvals.map(
        ({ request, outcome }) =>
          outcome && <Decided key={request.approval_id} approvalId={request.approval_id} outcome={outcome} />,
      )}
      <Changed call={call} />
      {call.name === "pull_request" && <Proposal call={call} />}
    </div>
  );
}
