"use client";

import { Bot, Check, Hand, MessageSquare, Pencil, ShieldAlert, Undo2, X } from "lucide-react";
import type { KeyboardEvent, MouseEvent, ReactNode } from "react";
import { Button } from "@/app/ui/button";
import { Field, Textarea } from "@/app/ui/field";
import { ErrorNotice } from "@/app/ui/notice";
import type { ApprovalRequest, DecisionBody } from "@/lib/protocol/approvals";
import type { Actor, Person } from "@/lib/protocol/common";
import type { Receipt } from "@/lib/transcript/receipts";
import { useCardField, useReportDraft } from "./drafts";
import { editingOf } from "./editing";
import { RememberMenu } from "./remember-menu";
import { Reviewers } from "./reviewers";
import { Shortcuts } from "./shortcuts";
import { Reasons, Subject } from "./subject";
import { approves, useDecision, type ViewerIs } from "./use-decision";
import { WaitingCard } from "./waiting-card";

interface ApprovalCardProps {
  runId: string;
  request: ApprovalRequest;
  agreed: Person[];
  viewer: Actor;
  viewerIs: ViewerIs;
  /** Who asked and for what, where the conversation is not in view. */
  origin?: ReactNode;
  onDecided(receipts: Receipt[]): void;
}

export function ApprovalCard(props: ApprovalCardProps): ReactNode {
  const { runId, request, agreed, viewer, viewerIs } = props;
  const { submit: send, busy, armed, error } = useDecision(runId, [request.approval_id], props.onDecided);
  const edit = useCardField();
  const comment = useCardField();

  const hasAgreed = agreed.some(({ id }) => id === viewer.id);
  const mayDeny = viewerIs !== "onlooker";
  const mayApprove = approves(viewerIs, request) && !hasAgreed;
  const editing = mayApprove ? editingOf(request) : null;
  const edited = edit.text;
  const isEdited = editing !== null && edited !== null && edited !== editing.original;
  useReportDraft(request.approval_id, isEdited || Boolean(comment.text?.trim()));

  function submit(choice: Pick<DecisionBody, "decision" | "scope">): void {
    send(() => ({
      ...choice,
      comment: comment.text?.trim() || null,
      arguments: isEdited && choice.decision === "once" ? editing.toArguments(edited) : undefined,
    }));
  }

  // The second click of a double click may land on the next card, which has just moved under the pointer.
  const onSingleClick = (decision: "once" | "deny") => (event: MouseEvent) => {
    if (event.detail <= 1) submit({ decision });
  };

  // Shortcuts live on the card alone, and deciding takes two keys, so that no typing anywhere can decide.
  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const inPortal = !event.currentTarget.contains(event.target as Node);
    if (inPortal || event.repeat || event.altKey || event.nativeEvent.isComposing) return;
    const field = event.target instanceof HTMLTextAreaElement ? event.target.name : null;
    const keys = event.metaKey || event.ctrlKey ? `Mod+${event.key}` : event.key;
    if (keys === "Escape" && edited !== null && field !== "comment") edit.close();
    else if (keys === "Escape" && comment.text !== null) comment.close();
    else if (field !== null) return;
    else if (keys === "Mod+Enter" && mayApprove) submit({ decision: "once" });
    else if (keys === "Mod+Backspace" && mayDeny) submit({ decision: "deny" });
    else if (keys === "e" && editing) edit.open(editing.original);
    else if (keys === "c" && mayDeny) comment.open("");
    else return;
    event.preventDefault();
  }

  return (
    <WaitingCard
      gateId={request.approval_id}
      label="Approval needed"
      icon={request.pattern_key ? ShieldAlert : Hand}
      title={request.question}
      danger={Boolean(request.pattern_key)}
      pinTitle
      expiresAt={request.expires_at}
      onKeyDown={onKeyDown}
    >
      {request.task && (
        <p className="flex gap-1.5 text-[0.8125rem] text-muted">
          <Bot aria-hidden className="mt-0.5 size-4 shrink-0" />
          <span className="min-w-0 wrap-anywhere">From the subagent “{request.task.description}”</span>
        </p>
      )}
      {!request.staged && props.origin}
      <span data-subject className="-mb-3" />
      <Subject runId={runId} request={request} />
      {request.staged && props.origin}
      <Reasons request={request} />
      {request.reviewers > 0 && <Reviewers request={request} agreed={agreed} viewerId={viewer.id} />}
      {editing && edited !== null && (
        <Field
          label={editing.label}
          hint="Your version is checked against the rules. It is approved this once, so Remember is off while it differs."
        >
          <Textarea
            autoFocus
            spellCheck={false}
            autoCapitalize="off"
            value={edited}
            onChange={(event) => edit.set(event.target.value)}
            className="field-sizing-content max-h-80 font-mono"
          />
        </Field>
      )}
      {comment.text !== null && (
        <Field label="Comment" hint="The agent reads it with your decision.">
          <Textarea
            autoFocus
            rows={2}
            maxLength={10_000}
            name="comment"
            value={comment.text}
            onChange={(event) => comment.set(event.target.value)}
          />
        </Field>
      )}
      <ErrorNotice error={error} />
      {mayDeny && (
        <div className="mt-1 flex flex-wrap items-center gap-2">
          <div className="flex gap-2 max-sm:w-full max-sm:*:flex-1">
            {mayApprove && (
              <Button
                variant="primary"
                icon={Check}
                className="transition-opacity"
                disabled={busy || !armed}
                onClick={onSingleClick("once")}
              >
                {isEdited ? "Approve edited" : "Approve"}
              </Button>
            )}
            <Button icon={X} disabled={busy} onClick={onSingleClick("deny")}>
              Deny
            </Button>
          </div>
          <RememberMenu
            request={request}
            isAdmin={viewer.role === "admin"}
            disabled={busy || isEdited}
            onDecide={submit}
          />
          <div className="ml-auto flex">
            {editing && (
              <Button
                variant="ghost"
                icon={edited === null ? Pencil : Undo2}
                disabled={busy}
                onClick={() => (edited === null ? edit.open(editing.original) : edit.discard())}
                className="px-2.5"
              >
                {edited === null ? "Edit" : "Revert"}
              </Button>
            )}
            {comment.text === null && (
              <Button
                variant="ghost"
                icon={MessageSquare}
                disabled={busy}
                onClick={() => comment.open("")}
                className="px-2.5"
              >
                Comment
              </Button>
            )}
          </div>
        </div>
      )}
      {mayDeny && <Shortcuts mayApprove={mayApprove} mayEdit={editing !== null} />}
    </WaitingCard>
  );
}
