// Confirms that real input arrived, and stops a click that would hit something else.

const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];
const EMBED_CSS = "iframe,embed,object";

/**
 * @typedef {object} Delivery
 * @property {Element} element
 * @property {boolean} hovered
 * @property {number} expires
 * @property {"landed" | "missed" | null} press
 */

/** @type {Delivery | null} */
let delivery = null;

/**
 * Starts to watch for the pointer on an element.
 * @param {number} id
 */
function expectPointer(id) {
  const element = elementOf(id);
  // Input that goes into a frame, or a page without scripts, raises no event that we could hear.
  const [frame] = element.matches(EMBED_CSS) ? [element] : queryDeep(EMBED_CSS, element);
  const isUnheard =
    !runsScripts() ||
    (frame && pointsOn(element).some((point) => elementAt(point)?.matches(EMBED_CSS)));
  const expires = performance.now() + 5000;
  delivery = { element, hovered: false, press: isUnheard ? "landed" : null, expires };
  if (isUnheard) return;
  // Added each time, since `document.open()` drops a window's listeners.
  addEventListener("pointermove", onPointerMove, true);
  for (const type of PRESS_EVENTS) addEventListener(type, onPress, true);
}

/** @param {Event} event */
function onPointerMove(event) {
  if (delivery && event.isTrusted) delivery.hovered = true;
}

/** @param {Event} event */
function onPress(event) {
  if (!delivery || !event.isTrusted || !(event instanceof MouseEvent)) return;
  // If the hub never came back to end the watch, this click is the user's.
  if (performance.now() > delivery.expires) return;
  const { element } = delivery;
  const hasReached = () =>
    event.composedPath().includes(element) ||
    lands(elementAt({ x: event.clientX, y: event.clientY }), element);
  delivery.press ??= hasReached() ? "landed" : "missed";
  if (delivery.press === "missed") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

function pointerArrived() {
  if (delivery?.press !== "landed") return delivery?.hovered ?? false;
  return runsScripts() || surfaceOf(delivery.element).matches(":hover");
}

/** Ends the watch. */
function takeDelivery() {
  const press = delivery?.press ?? "lost";
  delivery = null;
  return press;
}
