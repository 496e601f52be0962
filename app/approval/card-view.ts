// Where a page scrolls to when it opens a card.

const MARGIN_PX = 12;
const PINNED_TITLE_PX = 46;
const LINE_PX = 24;

/** What a card is about, the gravest kind first. */
const AT_ISSUE = ["[data-at-issue]", "mark", "[data-subject]"];

export const WAITING_CARD = "[data-waiting]";

/** The `scrollTop` that shows a card from its top, or from the part at issue where that would be out of view. */
export function openingOf(card: Element, view: Element): number {
  const topOf = (part: Element): number =>
    part.getBoundingClientRect().top - view.getBoundingClientRect().top + view.scrollTop;
  const top = topOf(card) - MARGIN_PX;
  const issue = topOf(AT_ISSUE.map((selector) => card.querySelector(selector)).find(Boolean) ?? card);
  const lead = PINNED_TITLE_PX + Math.min(2 * LINE_PX, view.clientHeight / 8);
  return Math.floor(issue + 2 * LINE_PX <= top + view.clientHeight ? top : Math.max(top, issue - lead));
}

export function openCard(card: HTMLElement | null): void {
  const view = card?.closest("[data-scroller], main");
  if (!card || !view) return;
  card.focus({ preventScroll: true });
  view.scrollTop = openingOf(card, view);
}

export function openFirstCard(): void {
  openCard(document.querySelector<HTMLElement>(WAITING_CARD));
}
