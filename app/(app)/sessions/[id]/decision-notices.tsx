import { X } from "lucide-react";
import { type ReactNode, useCallback, useMemo, useState } from "react";
import { focusComposer } from "@/app/(app)/composer/composer";
import { useViewer } from "@/app/(app)/shell/shell";
import { useLinkedId } from "@/app/approval/link";
import { Receipts, Settled } from "@/app/approval/receipts";
import { IconButton } from "@/app/ui/button";
import { Notice } from "@/app/ui/notice";
import { useApi } from "@/app/ui/use-api";
import type { Item, QuestionState } from "@/lib/transcript/items";
import type { Receipt } from "@/lib/transcript/receipts";
import { describeAnswer } from "@/lib/transcript/words";

/** A decision that counted shows in the transcript. One that came late must be told, and outlast its card. */
export function useLateDecisions(): { late: Receipt[]; onDecided(receipts: Receipt[]): void } {
  const [late, setLate] = useState<Receipt[]>([]);
  const onDecided = useCallback((receipts: Receipt[]) => {
    setLate(receipts.filter(({ kind }) => kind === "late"));
    focusComposer();
  }, []);
  return { late, onDecided };
}

function questionWithId(items: Item[], id: string | undefined): QuestionState | undefined {
  return items
    .flatMap((item) => (item.kind === "call" && item.question) || [])
    .find(({ request }) => request.clarify_id === id);
}

/** What became of a card that the person clicked on, or followed a link to, after it was settled. */
export function DecisionNotices(props: { items: Item[]; late: Receipt[]; onDismiss(): void }): ReactNode {
  const { items, late, onDismiss } = props;
  const viewer = useViewer();
  const linkedId = useLinkedId();
  const [dismissed, setDismissed] = useState<string>();
  const id = linkedId === dismissed ? undefined : linkedId;
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is about the question as it stood when the link was followed
  const question = useMemo(() => questionWithId(items, id), [id]);
  const linked = useApi("GET /v1/approvals/:id", id && !question ? { params: { id } } : null).data;
  if (late.length === 0 && !linked?.outcome && !question?.outcome) return null;
  const dismiss = (onClick: () => void): ReactNode => (
    <IconButton icon={X} size="sm" label="Dismiss" className="-my-1 -mr-1.5" onClick={onClick} />
  );
  return (
    <div className="mx-auto flex max-h-[30dvh] w-full max-w-3xl shrink-0 flex-col gap-2 overflow-y-auto px-3 py-2 sm:px-4">
      {late.length > 0 && <Receipts receipts={late} action={dismiss(onDismiss)} />}
      {linked && <Settled approval={linked} viewerId={viewer.id} action={dismiss(() => setDismissed(id))} />}
      {question?.outcome && (
        <Notice
          tone="accent"
          role="status"
          title="This question no longer waits"
          action={dismiss(() => setDismissed(id))}
        >
          <p className="truncate text-muted">{question.request.question}</p>
          {describeAnswer(question)}
        </Notice>
      )}
    </div>
  );
}
