import { openingOf, WAITING_CARD } from "@/app/approval/card-view";

const NEAR_END_PX = 48;

/** A click on one of these opens something to read. A running call is opened to watch its output, which grows at the end. */
const OPENS_READING = "details:not([open]) > summary:not(:has([data-running])), details button";

/**
 * Moves a conversation's view for as long as the reader leaves it alone: to its end as it grows, but never past the
 * opening of a card that waits. Once that card is settled, it goes on to the next.
 */
export class Follower {
  #following = true;
  #top = 0;
  #height = 0;
  #cards: Element[] = [];
  /** The waiting card that was opened or used last. */
  #card: Element | undefined;
  /** The reader has scrolled up, away from that card. */
  #isAboveCard = false;
  readonly #view: HTMLElement;

  constructor(view: HTMLElement) {
    this.#view = view;
  }

  get gap(): number {
    return this.#view.scrollHeight - this.#view.clientHeight - this.#view.scrollTop;
  }

  get isAway(): boolean {
    return this.gap > NEAR_END_PX;
  }

  /** Call it after every scroll and every change of size. */
  settle(): void {
    const view = this.#view;
    this.#noticeScroll();
    this.#noticeCards();
    if (this.#following) view.scrollTop = this.#card ? openingOf(this.#card, view) : view.scrollHeight;
    this.#top = view.scrollTop;
    this.#height = view.scrollHeight - view.clientHeight;
    const cardTop = this.#card?.getBoundingClientRect().top ?? 0;
    this.#isAboveCard = cardTop > view.getBoundingClientRect().bottom;
  }

  resized(): void {
    this.settle();
    if (this.gap < 2 && !this.#card) this.#following = true;
  }

  /** The reader has clicked on this, or moved to it by keyboard. */
  used(target: Element, isClick: boolean): void {
    const card = target.closest(WAITING_CARD);
    if (card) [this.#card, this.#isAboveCard] = [card, false];
    if (card || (isClick && target.closest(OPENS_READING))) this.#following = false;
  }

  follow(): void {
    this.#following = true;
    this.settle();
  }

  leaveAt(top: number): void {
    this.#view.scrollTop = top;
    this.#top = this.#view.scrollTop;
    this.#following = !this.#card && this.gap < 2;
  }

  #noticeScroll(): void {
    const { scrollTop, scrollHeight, clientHeight } = this.#view;
    if (scrollTop === this.#top) return;
    // A change of size moves the view too: content that shrinks, for one, pulls it up but leaves it at the very end.
    if (this.#card) this.#following &&= scrollHeight - clientHeight !== this.#height;
    else if (scrollTop < this.#top) this.#following = this.gap < 2;
    else if (!this.isAway) this.#following = true;
  }

  #noticeCards(): void {
    if (this.#card && !this.#card.isConnected) {
      this.#following ||= !this.#isAboveCard;
      this.#card = this.#cards.slice(this.#cards.indexOf(this.#card)).find((card) => card.isConnected);
    }
    this.#cards = [...this.#view.querySelectorAll(WAITING_CARD)];
    this.#card ??= this.#cards[0];
  }
}
