// What the person is aiming at, so that it is not moved or exchanged just as they press.

/** A pointer that has moved within this time may be on its way to something. */
const TIME_TO_SETTLE = 1000;
/** A button that has just come, moved or changed its meaning takes no press for this long. */
const TIME_TO_NOTICE = 500;
const TARGETS = "button, summary, details[open]";

/** @type {{x: number, y: number} | undefined} */
let point;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let settling;
/** @type {Set<() => void>} */
const listeners = new Set();
/** @type {WeakMap<Element, ReturnType<typeof setTimeout>>} */
const holds = new WeakMap();

addEventListener("pointermove", ({ clientX: x, clientY: y, pointerType }) => {
  // A finger that moves is scrolling, and points at nothing once it is lifted.
  if (pointerType !== "touch") moveTo({ x, y });
});
document.documentElement.addEventListener("pointerleave", () => moveTo(undefined));

/** @param {typeof point} place */
function moveTo(place) {
  const tell = () => {
    for (const listener of listeners) listener();
  };
  const settle = () => {
    settling = undefined;
    tell();
  };
  point = place;
  clearTimeout(settling);
  settling = place && setTimeout(settle, TIME_TO_SETTLE);
  tell();
}

/** The control under the pointer, or whatever is under one that still moves. */
export function aimedAt() {
  const under = point && document.elementFromPoint(point.x, point.y);
  return under?.closest(TARGETS) ?? (settling ? under : undefined);
}

/** @param {() => void} listener told when the pointer moves, settles or leaves */
export function whenAimChanges(listener) {
  listeners.add(listener);
}

/**
 * Has these buttons take no press for a moment. Unlike `disabled`, this leaves them the focus.
 * @param {Iterable<Element>} buttons
 */
export function holdBack(buttons, time = TIME_TO_NOTICE) {
  for (const button of buttons) {
    button.ariaDisabled = "true";
    clearTimeout(holds.get(button));
    holds.set(
      button,
      setTimeout(() => button.removeAttribute("aria-disabled"), time),
    );
  }
}
