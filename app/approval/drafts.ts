import { useEffect, useState, useSyncExternalStore } from "react";

interface CardField {
  /** Null while the field is closed. */
  text: string | null;
  open(initial: string): void;
  set(text: string): void;
  close(): void;
  discard(): void;
}

/** Text in a field that can be closed. A closed field counts for nothing, but opens again as it was left. */
export function useCardField(): CardField {
  const [draft, setDraft] = useState<{ text: string; isOpen: boolean } | null>(null);
  return {
    text: draft?.isOpen ? draft.text : null,
    open: (initial) => setDraft({ text: draft?.text ?? initial, isOpen: true }),
    set: (text) => setDraft({ text, isOpen: true }),
    close: () => setDraft(draft && { ...draft, isOpen: false }),
    discard: () => setDraft(null),
  };
}

// The cards that hold an edit or a comment, which a decision on several at once would drop.
const drafted = new Set<string>();
const changes = new EventTarget();

export function useReportDraft(approvalId: string, hasDraft: boolean): void {
  useEffect(() => {
    if (!hasDraft) return;
    drafted.add(approvalId);
    changes.dispatchEvent(new Event("change"));
    return () => {
      drafted.delete(approvalId);
      changes.dispatchEvent(new Event("change"));
    };
  }, [approvalId, hasDraft]);
}

function subscribe(changed: () => void): () => void {
  changes.addEventListener("change", changed);
  return () => changes.removeEventListener("change", changed);
}

export function useAnyDraft(approvalIds: string[]): boolean {
  return useSyncExternalStore(
    subscribe,
    () => approvalIds.some((id) => drafted.has(id)),
    () => false,
  );
}
