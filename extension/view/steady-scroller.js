// Keeps the part of a feed that the pointer is on in its place, while cards come and grow above it.

import { aimedAt, whenAimChanges } from "./pointer.js";

/** @typedef {{target: Element, card: Element, top: number, cardTop: number}} Anchor */

export class SteadyScroller {
  /** @type {Anchor | undefined} */
  #anchor;
  /** Where this last left the scroll bar. Anywhere else, the reader has moved it. */
  #left = 0;
  #scroller;

  /**
   * @param {HTMLElement} scroller has `data-held` while the newest cards are pushed out above it
   * @param {HTMLElement} content all that is in it
   */
  constructor(scroller, content) {
    this.#scroller = scroller;
    // It is told after the layout and before the paint, whatever caused the change.
    const observer = new ResizeObserver(() => this.#catchUp());
    observer.observe(scroller, { box: "border-box" });
    observer.observe(content);
    scroller.addEventListener("scroll", () => this.#catchUp());
    whenAimChanges(() => {
      // Events and timers come before the observer, so a card may have come that nobody has seen yet.
      this.#catchUp();
      this.#aim();
    });
  }

  /** For other content, or to bring the top into view. */
  reset() {
    this.#hold(undefined);
    this.#scroller.removeAttribute("data-held");
    this.#scroller.scrollTop = this.#left = 0;
  }

  #catchUp() {
    const scroller = this.#scroller;
    // When the content shrinks, it is the browser that draws the scroll bar back to its end.
    const expected = Math.min(this.#left, scroller.scrollHeight - scroller.clientHeight);
    const scrolled =
      Math.abs(scroller.scrollTop - expected) >= 1 ? scroller.scrollTop - expected : 0;
    if (scrolled && scroller.dataset.held) scroller.dataset.held = "scrolled";

    const shift = this.#shift(scrolled);
    if (shift >= 1 && scroller.scrollTop === 0) scroller.dataset.held = "top";
    if (Math.abs(shift) >= 1) scroller.scrollTop += shift;
    if (scroller.scrollTop === 0) scroller.removeAttribute("data-held");
    this.#left = scroller.scrollTop;
    if (scrolled) this.#aim();
  }

  /**
   * How far the content has pushed the anchor down.
   * @param {number} scrolled how far the reader has moved it up
   */
  #shift(scrolled) {
    if (!this.#anchor?.card.isConnected) return 0;
    const { target, card, top, cardTop } = this.#anchor;
    // A card that is drawn again keeps its controls, but not its text.
    return scrolled + (target.isConnected ? topOf(target) - top : topOf(card) - cardTop);
  }

  #aim() {
    const target = aimedAt();
    const card = target?.closest(".card");
    if (!target?.closest(".feed") && this.#scroller.dataset.held === "top") this.reset();
    // Taking its place anew would add up the fractions of a pixel that scrolling cannot make good.
    if (target === this.#anchor?.target && Math.abs(this.#shift(0)) < 1) return;
    this.#hold(
      target && card ? { target, card, top: topOf(target), cardTop: topOf(card) } : undefined,
    );
  }

  /** @param {Anchor | undefined} anchor */
  #hold(anchor) {
    this.#anchor = anchor;
    // The browser would hold another element in place, and that would pass for the reader's scrolling.
    this.#scroller.style.overflowAnchor = anchor ? "none" : "";
  }
}

/** @param {Element} element */
function topOf(element) {
  return element.getBoundingClientRect().top;
}
