// The person's mouse and finger on the picture. A finger taps to click, moves to scroll, and rests
// before it drags.

import { modifiersOf } from "./live-view-keys.js";

/** @typedef {import("./live-view-link.js").Point} Point */

const BUTTONS = ["left", "middle", "right"];
/** How far a finger may move, in the screen's pixels, and still tap. */
const SLOP = 8;
const TIME_TO_HOLD = 400;
const TIME_TO_DOUBLE = 500;
const LINE_HEIGHT = 32;

export class PointerRelay {
  /** @type {{start: PointerEvent, last: PointerEvent, kind: "tap" | "scroll" | "drag"} | undefined} */
  #touch;
  /** @type {{event: PointerEvent, count: number} | undefined} */
  #lastPress;
  #image;
  #send;
  #pageSize;

  /**
   * @param {HTMLImageElement} image
   * @param {import("./live-view-link.js").SendInput} send
   * @param {() => {width: number, height: number} | undefined} pageSize nothing without control
   * @param {() => void} focusKeys
   */
  constructor(image, send, pageSize, focusKeys) {
    this.#image = image;
    this.#send = send;
    this.#pageSize = pageSize;
    /**
     * @template {keyof HTMLElementEventMap} Type
     * @param {Type} type
     * @param {(event: HTMLElementEventMap[Type]) => void} relay
     */
    const on = (type, relay) => {
      const listener = (/** @type {HTMLElementEventMap[Type]} */ event) => {
        if (!pageSize()) return;
        event.preventDefault();
        relay(event);
      };
      image.addEventListener(type, listener, { passive: false });
    };
    on("pointerdown", (event) => {
      if (!event.isPrimary) return;
      image.setPointerCapture(event.pointerId);
      if (event.pointerType === "touch") {
        this.#touch = { start: event, last: event, kind: "tap" };
      } else {
        focusKeys();
        this.#press(event);
      }
    });
    on("pointermove", (event) =>
      event.pointerType === "touch" ? this.#moveFinger(event) : this.#relay("move", event),
    );
    on("pointerup", (event) => this.#lift(event));
    on("pointercancel", (event) => {
      this.#relay("up", this.#touch?.last ?? this.#lastPress?.event ?? event);
      this.#touch = undefined;
    });
    on("wheel", (event) => {
      const unit = [1, LINE_HEIGHT, pageSize()?.height ?? 1][event.deltaMode];
      const by = { x: event.deltaX * unit, y: event.deltaY * unit };
      send({ type: "wheel", at: this.#pointOf(event), by });
    });
    // These would take the focus from the keys, or act on the picture itself.
    for (const type of /** @type {const} */ (["mousedown", "contextmenu", "dragstart"])) {
      on(type, () => {});
    }
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const last = this.#lastPress;
    const isRepeated =
      last &&
      event.timeStamp - last.event.timeStamp < TIME_TO_DOUBLE &&
      event.button === last.event.button &&
      distance(event, last.event) < SLOP / 2;
    const count = isRepeated ? Math.min(last.count + 1, 3) : 1;
    this.#lastPress = { event, count };
    this.#relay("move", event);
    this.#relay("down", event, { button: BUTTONS[event.button] ?? "left", count });
  }

  /** @param {PointerEvent} event */
  #moveFinger(event) {
    const touch = this.#touch;
    if (!touch || !event.isPrimary) return;
    if (touch.kind === "tap") {
      if (distance(event, touch.start) < SLOP) return;
      touch.kind = event.timeStamp - touch.start.timeStamp < TIME_TO_HOLD ? "scroll" : "drag";
      if (touch.kind === "drag") this.#press(touch.start);
    }
    if (touch.kind === "drag") {
      this.#relay("move", event);
    } else {
      const [from, to] = [this.#pointOf(touch.last), this.#pointOf(event)];
      const by = { x: from.x - to.x, y: from.y - to.y };
      this.#send({ type: "wheel", at: this.#pointOf(touch.start), by });
    }
    touch.last = event;
  }

  /** @param {PointerEvent} event */
  #lift(event) {
    if (!event.isPrimary) return;
    if (this.#touch?.kind === "tap") this.#press(this.#touch.start);
    this.#relay("up", this.#touch?.kind === "tap" ? this.#touch.start : event);
    this.#touch = undefined;
  }

  /**
   * @param {string} type
   * @param {PointerEvent} event
   * @param {object} [more]
   */
  #relay(type, event, more) {
    this.#send({ type, at: this.#pointOf(event), modifiers: modifiersOf(event), ...more });
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  #pointOf({ clientX, clientY }) {
    const box = this.#image.getBoundingClientRect();
    const { width, height } = this.#pageSize() ?? box;
    return {
      x: ((clientX - box.x) * width) / box.width,
      y: ((clientY - box.y) * height) / box.height,
    };
  }
}

/**
 * @param {MouseEvent} one
 * @param {MouseEvent} other
 */
function distance(one, other) {
  return Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
}
