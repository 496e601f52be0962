import { useFragment } from "@/app/ui/use-fragment";

/** The fragment of a link to a card, in a session or in the inbox. */
export function anchorOf(gateId: string): string {
  return `approval-${gateId}`;
}

/** The card that the page's address names. */
export function useLinkedId(): string | undefined {
  return /^#approval-([\w-]+)$/.exec(useFragment())?.[1];
}
