"use client";

import { Inbox } from "lucide-react";
import { Fragment, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { useActivity } from "@/app/(app)/shell/activity";
import { useViewer } from "@/app/(app)/shell/shell";
import { ApprovalCard } from "@/app/approval/approval-card";
import { DecideAll } from "@/app/approval/decide-all";
import { likeCalls } from "@/app/approval/like-calls";
import { useLinkedId } from "@/app/approval/link";
import { Receipts, Settled } from "@/app/approval/receipts";
import type { ViewerIs } from "@/app/approval/use-decision";
import { type AnswerOf, unreachable } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { Notice } from "@/app/ui/notice";
import { EmptyState } from "@/app/ui/sections";
import { useApi } from "@/app/ui/use-api";
import { Waiting } from "@/app/ui/waiting";
import type { OpenApproval } from "@/lib/protocol/approvals";
import type { Actor } from "@/lib/protocol/common";
import type { Receipt } from "@/lib/transcript/receipts";
import { Origin } from "./origin";

const MOST_LISTED = 1000;

/** Oldest first, so that a new arrival never pushes a card from under the pointer. */
function byAge(a: OpenApproval, b: OpenApproval): number {
  return a.created_at.localeCompare(b.created_at);
}

function relationTo({ owner, reviewers, admin_review }: OpenApproval, { id, role }: Actor): ViewerIs {
  if (owner.id === id) return "owner";
  return reviewers > 0 && (role === "admin" || (role === "approver" && !admin_review)) ? "reviewer" : "onlooker";
}

/** Comes into view, so that the card after a long one is met at its top. */
function LastDecision({ receipts }: { receipts: Receipt[] }): ReactNode {
  const place = useRef<HTMLDivElement>(null);
  useEffect(() => void place.current?.scrollIntoView({ block: "nearest" }), []);
  return (
    <div ref={place} className="scroll-my-4">
      <Receipts receipts={receipts} />
    </div>
  );
}

export function InboxList(props: { initial: AnswerOf<"GET /v1/approvals">; pageSize: number }): ReactNode {
  const { initial, pageSize } = props;
  const viewer = useViewer();
  const { inbox, sessions } = useActivity();
  const linkedId = useLinkedId();
  const [limit, setLimit] = useState(pageSize);
  const [last, setLast] = useState<{ place: OpenApproval; receipts: Receipt[] } | null>(null);

  const reloadOn = useMemo(() => [inbox, sessions], [inbox, sessions]);
  // A failure is not shown: the stream reports the inbox again once it has reconnected, which reloads the list.
  const list = useApi(
    "GET /v1/approvals",
    { query: { limit, order: "oldest" } },
    { reloadOn, keepOnError: true, keepPrevious: true },
  );
  const linked = useApi("GET /v1/approvals/:id", linkedId ? { params: { id: linkedId } } : null, {
    reloadOn,
    keepOnError: true,
  });
  // Until the linked card is known, another's Approve would stand where the person expects its own.
  if (linkedId && !linked.data && !linked.error) return <Waiting />;

  const { approvals, next_cursor } = list.data ?? initial;
  const others = approvals.filter(({ approval_id }) => approval_id !== linked.data?.approval_id).sort(byAge);
  const justDecided = last?.receipts.some(({ approval_id }) => approval_id === linkedId);
  const linkedCard = linked.data && !linked.data.outcome && !justDecided ? linked.data : null;
  const linkedIsTheirs = linkedCard && others.length < approvals.length;
  const together = likeCalls(linkedIsTheirs ? [linkedCard, ...others] : others);

  const onDecided = (place: OpenApproval) => (receipts: Receipt[]) => {
    setLast({ place, receipts });
    const gone = new Set(receipts.map(({ approval_id }) => approval_id));
    list.update((page = initial) => ({
      ...page,
      approvals: page.approvals.filter(({ approval_id }) => !gone.has(approval_id)),
    }));
    void linked.reload();
  };

  function cardOf(approval: OpenApproval): ReactNode {
    const { approval_id, run_id, agreed } = approval;
    const viewerIs = relationTo(approval, viewer);
    const like = together.get(approval_id);
    const deciding = { runId: run_id, viewerIs, onDecided: onDecided(approval) };
    return (
      <Fragment key={approval_id}>
        <ApprovalCard
          {...deciding}
          request={approval}
          agreed={agreed}
          viewer={viewer}
          origin={<Origin approval={approval} own={viewerIs === "owner"} />}
        />
        {like && <DecideAll {...deciding} requests={like} />}
      </Fragment>
    );
  }

  const receipt = last && <LastDecision key={`last ${last.place.approval_id}`} receipts={last.receipts} />;
  const cards = others.map(cardOf);
  if (last && !justDecided) cards.splice(others.filter((each) => byAge(each, last.place) < 0).length, 0, receipt);

  return (
    <div className="flex flex-col gap-5">
      {justDecided ? receipt : linked.data && <Settled approval={linked.data} viewerId={viewer.id} />}
      {linkedCard && cardOf(linkedCard)}
      {linked.error && !linked.data && (
        <Notice tone="hold" role="status" title="This link's approval cannot be shown">
          {linked.error === unreachable().message
            ? linked.error
            : "Its session was deleted, or it is not yours to review."}
        </Notice>
      )}
      {linkedId && others.length > 0 && <h2 className="mt-4 border-t pt-5 font-semibold">Others that wait for you</h2>}
      {cards}
      {others.length === 0 && !linkedCard && (
        <EmptyState icon={Inbox} title="Nothing is waiting for you">
          Calls from your own sessions appear here when they need a decision
          {viewer.role === "member" ? "." : ", and so do other people's that need a reviewer."}
        </EmptyState>
      )}
      {next_cursor && (
        <div className="flex flex-col items-center gap-2 text-muted">
          <p>These are the oldest. Newer ones appear as they are decided.</p>
          {limit < MOST_LISTED && <Button onClick={() => setLimit(limit + pageSize)}>Show more</Button>}
        </div>
      )}
    </div>
  );
}
