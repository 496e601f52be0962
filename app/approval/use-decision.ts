import { useEffect, useState } from "react";
import { useAction } from "@/app/ui/use-action";
import { useHydrated } from "@/app/ui/use-hydrated";
import type { ApprovalRequest, DecisionBody } from "@/lib/protocol/approvals";
import type { Receipt } from "@/lib/transcript/receipts";
import { decide } from "./actions";
import { resultOf } from "./result-of";

/** A button can appear under a pointer that was about to click on something else. */
const ARMING_MS = 400;

/** An owner may always deny, but approves only what needs no reviewer. */
export type ViewerIs = "owner" | "reviewer" | "onlooker";

export function approves(viewerIs: ViewerIs, { reviewers }: ApprovalRequest): boolean {
  return viewerIs === (reviewers > 0 ? "reviewer" : "owner");
}

interface Deciding {
  /** Takes a function, so that a body that cannot be made fails as a request does. */
  submit(body: () => DecisionBody): void;
  busy: boolean;
  /** These very approvals have been on the page for long enough to approve. */
  armed: boolean;
  error: string | null;
}

export function useDecision(runId: string, approvalIds: string[], onDecided: (receipts: Receipt[]) => void): Deciding {
  const { run, pending, error } = useAction({ refresh: false });
  const hydrated = useHydrated();
  const shown = approvalIds.join();
  const [settled, setSettled] = useState("");
  const [armed, setArmed] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setArmed(shown), ARMING_MS);
    return () => clearTimeout(timer);
  }, [shown]);

  const busy = !hydrated || pending || settled === shown;
  function submit(body: () => DecisionBody): void {
    if (busy) return;
    void run(async () => {
      const receipts = await resultOf(decide(runId, approvalIds, body()));
      if (receipts.every(({ kind }) => kind !== "agreed")) setSettled(shown);
      onDecided(receipts);
    });
  }
  return { submit, busy, armed: armed === shown, error };
}
