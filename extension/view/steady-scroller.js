// Keeps the part of a feed that the pointer is on in its place, while cards come and grow above it.

import { aimedAt, whenAimChanges } from "./pointer.js";

export class SteadyScroller {
  /** @type {{target: Element, card: Element, top: number, cardTop: number} | undefined} */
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
    const observer = new ResizeObserver(() => this.#correct());
    observer.observe(scroller, { box: "border-box" });
    observer.observe(content);
    whenAimChanges(() => this.#aim());
    scroller.addEventListener("scroll", () => {
      if (scroller.scrollTop === this.#left) return;
      if (scroller.scrollTop === 0) scroller.removeAttribute("data-held");
      else if (scroller.dataset.held) scroller.dataset.held = "scrolled";
      this.#aim();
    });
  }

  /** For other content, or to bring the top into view. */
  reset() {
    this.#anchor = undefined;
    this.#scroller.removeAttribute("data-held");
    this.#scroller.scrollTop = 0;
  }

  #aim() {
    const target = aimedAt();
    const card = target?.closest(".card");
    if (!target?.closest(".feed") && this.#scroller.dataset.held === "top") this.reset();
    this.#left = this.#scroller.scrollTop;
    this.#anchor = undefined;
    if (target && card) this.#anchor = { target, card, top: topOf(target), cardTop: topOf(card) };
  }

  #correct() {
    if (!this.#anchor?.card.isConnected) return;
    const [scroller, { target, card, top, cardTop }] = [this.#scroller, this.#anchor];
    // A card that is drawn again keeps its controls, but not its text.
    const shift = target.isConnected ? topOf(target) - top : topOf(card) - cardTop;
    if (shift >= 1 && scroller.scrollTop === 0) scroller.dataset.held = "top";
    if (Math.abs(shift) >= 1) scroller.scrollTop += shift;
    if (scroller.scrollTop === 0) scroller.removeAttribute("data-held");
    this.#left = scroller.scrollTop;
  }
}

/** @param {Element} element */
function topOf(element) {
  return element.getBoundingClientRect().top;
}
