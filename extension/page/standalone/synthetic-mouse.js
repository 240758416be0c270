// The mouse without the debugger: the events that a real one raises, and its common defaults.

/**
 * @typedef {"left" | "middle" | "right"} MouseButton
 * @typedef {{kind: "move" | "down" | "up", button?: MouseButton, count?: number}} MouseStep
 */

const BUTTON_NUMBERS = { left: 0, middle: 1, right: 2 };
const BUTTON_MASKS = { left: 1, right: 2, middle: 4 };
const FOCUSABLE_CSS = "a[href],button,input,select,textarea,summary,[tabindex],[contenteditable]";
/** How far the pointer moves, in pixels, before a press becomes a drag. */
const DRAG_THRESHOLD = 4;

const mouse = {
  /** @type {Element | null} */
  over: null,
  buttons: 0,
  /** @type {{element: Element, point: Point, mayDrag: boolean} | undefined} */
  press: undefined,
  /** @type {{source: Element, transfer: DataTransfer, over?: Element, isAccepted?: boolean} | undefined} */
  drag: undefined,
};

/**
 * @param {Point} point
 * @param {MouseStep[]} steps
 * @returns {string | undefined} an address that a click should have opened in a new tab
 */
function synthesizeMouse(point, steps) {
  let opens;
  for (const { kind, button = "left", count = 1 } of steps) {
    const element = elementAt(point) ?? pageRoot();
    if (kind === "move") moveMouse(element, point);
    else if (kind === "down") pressMouse(element, point, button, count);
    else opens ??= releaseMouse(element, point, button, count);
  }
  return opens;
}

/**
 * @param {Element} element
 * @param {string} type
 * @param {Point} point
 * @param {PointerEventInit} [details]
 * @returns {boolean} false if the page prevented the default
 */
function fireMouse(element, type, { x, y }, details) {
  const spreads = !/(enter|leave)$/.test(type);
  const Kind = /^(mouse|dblclick)/.test(type) ? MouseEvent : PointerEvent;
  const init = {
    bubbles: spreads,
    cancelable: spreads,
    composed: spreads,
    view: window,
    clientX: x,
    clientY: y,
    screenX: x,
    screenY: y,
    buttons: mouse.buttons,
    pointerId: 1,
    pointerType: "mouse",
    isPrimary: true,
    ...details,
  };
  return element.dispatchEvent(new Kind(type, init));
}

/**
 * @param {Element} element
 * @param {string} type
 * @param {Point} point
 * @param {DataTransfer} dataTransfer
 */
function fireDrag(element, type, { x, y }, dataTransfer) {
  const init = {
    bubbles: true,
    cancelable: true,
    composed: true,
    clientX: x,
    clientY: y,
    dataTransfer,
  };
  return element.dispatchEvent(new DragEvent(type, init));
}

/**
 * @param {Element} element
 * @param {Point} point
 */
function moveMouse(element, point) {
  mouse.drag ??= beginDrag(point);
  const { drag, over } = mouse;
  if (drag) {
    if (drag.over !== element) {
      fireDrag(element, "dragenter", point, drag.transfer);
      if (drag.over) fireDrag(drag.over, "dragleave", point, drag.transfer);
    }
    drag.over = element;
    drag.isAccepted = !fireDrag(element, "dragover", point, drag.transfer);
    return;
  }
  mouse.over = element;
  const [before, after] = [lineageOf(over), lineageOf(element)];
  for (const device of ["pointer", "mouse"]) {
    if (over !== element) {
      const [left, entered] = [{ relatedTarget: element }, { relatedTarget: over }];
      if (over) fireMouse(over, `${device}out`, point, left);
      for (const step of before)
        if (!after.includes(step)) fireMouse(step, `${device}leave`, point, left);
      fireMouse(element, `${device}over`, point, entered);
      for (const step of after.toReversed())
        if (!before.includes(step)) fireMouse(step, `${device}enter`, point, entered);
    }
    fireMouse(element, `${device}move`, point);
  }
}

/** @param {Point} point */
function beginDrag(point) {
  const { press } = mouse;
  if (
    !press?.mayDrag ||
    Math.hypot(point.x - press.point.x, point.y - press.point.y) < DRAG_THRESHOLD
  )
    return undefined;
  press.mayDrag = false;
  const source = lineageOf(press.element).find(
    (step) => step instanceof HTMLElement && step.draggable,
  );
  const transfer = new DataTransfer();
  return source && fireDrag(source, "dragstart", press.point, transfer)
    ? { source, transfer }
    : undefined;
}

/**
 * @param {Element} element
 * @param {Point} point
 * @param {MouseButton} button
 * @param {number} count
 */
function pressMouse(element, point, button, count) {
  mouse.buttons |= BUTTON_MASKS[button];
  const details = { button: BUTTON_NUMBERS[button], detail: count };
  const hasDefault =
    !fireMouse(element, "pointerdown", point, details) ||
    fireMouse(element, "mousedown", point, details);
  mouse.press = { element, point, mayDrag: hasDefault && button === "left" };
  const focusable = lineageOf(element).find((step) => step.matches(FOCUSABLE_CSS));
  if (hasDefault && focusable) moveFocusTo(focusable);
  if (button === "right") fireMouse(element, "contextmenu", point, details);
}

/**
 * @param {Element} element
 * @param {Point} point
 * @param {MouseButton} button
 * @param {number} count
 */
function releaseMouse(element, point, button, count) {
  const { press, drag } = mouse;
  Object.assign(mouse, {
    buttons: mouse.buttons & ~BUTTON_MASKS[button],
    press: undefined,
    drag: undefined,
  });
  if (drag) {
    fireDrag(element, drag.isAccepted ? "drop" : "dragleave", point, drag.transfer);
    fireDrag(drag.source, "dragend", point, drag.transfer);
    return undefined;
  }
  const details = { button: BUTTON_NUMBERS[button], detail: count };
  for (const type of ["pointerup", "mouseup"]) fireMouse(element, type, point, details);
  const clicked =
    press && (lineageOf(press.element).find((step) => encloses(step, element)) ?? element);
  if (!clicked) return undefined;
  if (button !== "left") return void fireMouse(clicked, "auxclick", point, details);
  const opens = catchingNewTab(() => fireMouse(clicked, "click", point, details));
  if (count === 2) fireMouse(clicked, "dblclick", point, details);
  return opens;
}

/**
 * The browser blocks a new tab that no real input asked for, so the worker opens a link's.
 * @param {() => void} click
 */
function catchingNewTab(click) {
  /** @type {string | undefined} */
  let address;
  const onClick = (/** @type {Event} */ event) => {
    const link = event.composedPath().find((step) => step instanceof HTMLAnchorElement);
    if (
      event.defaultPrevented ||
      !link?.matches("[target=_blank]:not([download])") ||
      !/^https?:/.test(link.href)
    )
      return;
    event.preventDefault();
    address = link.href;
  };
  addEventListener("click", onClick);
  click();
  removeEventListener("click", onClick);
  return address;
}
