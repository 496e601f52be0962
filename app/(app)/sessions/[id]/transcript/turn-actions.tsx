import { Pencil, RotateCw, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useChat } from "@/app/(app)/sessions/[id]/chat-context";
import { ForkButton } from "@/app/(app)/sessions/[id]/fork-button";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { CopyButton } from "@/app/ui/copy-button";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { useHydrated } from "@/app/ui/use-hydrated";
import type { AssistantItem, Item } from "@/lib/transcript/items";

export function TurnActions({ turn }: { turn: Item[] }): ReactNode {
  const { sessionId, changeLastTurn } = useChat();
  const { run, pending, error } = useAction({ refresh: false });
  const look = { variant: "ghost", size: "sm", disabled: !useHydrated() } as const;
  const failed = turn.some(({ kind }) => kind === "failure");
  const reply = turn.findLast((item): item is AssistantItem => item.kind === "assistant" && /\S/.test(item.text));

  // A turn with tool calls may have changed files, so retrying it asks first. One that a budget ended just goes on.
  function retry(): void {
    const goesOn = turn.some((item) => item.kind === "failure" && item.code === "budget");
    if (!goesOn && turn.some(({ kind }) => kind === "call")) changeLastTurn("retry");
    else
      void run(() =>
        api("POST /v1/sessions/:id/retry", {
          params: { id: sessionId },
          body: { run_id: turn[0]?.runId ?? undefined },
        }),
      );
  }

  return (
    <>
      <div className={failed ? "flex flex-wrap gap-1" : "-ml-2.5 flex flex-wrap"}>
        <Button {...look} variant={failed ? "primary" : "ghost"} icon={RotateCw} pending={pending} onClick={retry}>
          Retry
        </Button>
        <Button {...look} icon={Pencil} onClick={() => changeLastTurn("edit")}>
          Edit message
        </Button>
        <Button {...look} icon={Undo2} onClick={() => changeLastTurn("undo")}>
          Undo
        </Button>
        <ForkButton variant="ghost" size="sm" runId={turn[0]?.runId ?? undefined}>
          Fork from here
        </ForkButton>
        {reply && <CopyButton text={reply.text} label="Copy the last reply" />}
      </div>
      <ErrorNotice error={error} />
    </>
  );
}

/** Under any turn but the owner's last. */
export function ForkFromHere({ runId }: { runId: string }): ReactNode {
  return (
    <div className="-my-2 -ml-2.5 flex flex-wrap gap-1">
      <ForkButton variant="ghost" size="sm" runId={runId}>
        Fork from here
      </ForkButton>
    </div>
  );
}
