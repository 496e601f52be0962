import { Hand, WifiOff } from "lucide-react";
import type { ReactNode } from "react";
import { openFirstCard } from "@/app/approval/card-view";
import type { Connection } from "@/app/live/use-stream";
import { Spinner } from "@/app/ui/button";
import { type CallItem, waitsForPerson } from "@/lib/transcript/items";
import type { Transcript } from "@/lib/transcript/transcript";
import { useChat } from "./chat-context";

function describeWait(waiting: CallItem[], isOwner: boolean): string {
  const forReviewers = waiting.every(({ approvals }) => approvals.at(-1)?.request.reviewers);
  if (forReviewers) return "Waiting for reviewers";
  if (!isOwner) return "Waiting for its owner";
  if (waiting.length > 1) return `${waiting.length} requests are waiting for you`;
  return waiting[0]?.question ? "Waiting for your answer" : "Waiting for your decision";
}

function Status({ transcript, connection }: { transcript: Transcript; connection: Connection }): ReactNode {
  const { isOwner } = useChat();
  const { run, items, compacting } = transcript;
  if (connection === "reconnecting") {
    return (
      <>
        <WifiOff aria-hidden className="size-3.5" />
        Reconnecting… Nothing you type is lost.
      </>
    );
  }
  if (!run) return null;

  const waiting = items.filter(waitsForPerson);
  if (waiting.length > 0) {
    return (
      <button type="button" onClick={openFirstCard} className="flex items-center gap-2 rounded font-medium text-hold">
        <Hand aria-hidden className="size-3.5" />
        {describeWait(waiting, isOwner)}
        {isOwner && (
          <kbd className="rounded border px-1 font-sans text-xs font-normal text-muted pointer-coarse:hidden">
            Alt ↑
          </kbd>
        )}
      </button>
    );
  }
  return (
    <>
      <Spinner className="size-3.5 text-accent" />
      {run.queued ? "Queued until another run ends" : compacting ? "Summarising earlier messages…" : "Working…"}
    </>
  );
}

/** Always the same height, so that the conversation does not jump as a run starts and ends. */
export function StatusLine(props: { transcript: Transcript; connection: Connection }): ReactNode {
  return (
    <div role="status" className="flex h-6 items-end px-2 text-[0.8125rem] text-muted">
      <span className="flex h-5 items-center gap-2">
        <Status {...props} />
      </span>
    </div>
  );
}
