import { readDraft, writeDraft } from "./use-draft";

/** What the tries at sending one message share, through a reload too, so that it arrives once. */
export interface Attempt {
  headers: { "Idempotency-Key": string };
  /** What an earlier try noted under this name. */
  recall(name: string): string | undefined;
  note(name: string, value: string | undefined): void;
}

interface Stored {
  message: string;
  key: string;
  notes: Record<string, string | undefined>;
}

/** Not `randomUUID`, which a page served over plain HTTP lacks. */
export const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

const placeOf = (draftKey: string): string => `${draftKey}:attempt`;

/** Goes on with the draft's last attempt if that was at the same message. */
export function attemptAt(draftKey: string, message: string): Attempt {
  const last: Stored | null = JSON.parse(readDraft(placeOf(draftKey)) || "null");
  const stored = last?.message === message ? last : { message, key: newKey(), notes: {} };
  const save = (): void => writeDraft(placeOf(draftKey), JSON.stringify(stored));
  save();
  return {
    headers: { "Idempotency-Key": stored.key },
    recall: (name) => stored.notes[name],
    note(name, value) {
      stored.notes[name] = value;
      save();
    },
  };
}

/** From here on, the same words are a new message. */
export function endAttempt(draftKey: string): void {
  writeDraft(placeOf(draftKey), "");
}
