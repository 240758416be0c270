// Confirms that real input arrived, and stops a click that would hit something else.

/** The events that prove each kind of input. */
const PROOFS = {
  move: ["pointerover", "pointermove", "mousemove", "dragenter", "dragover"],
  press: ["pointerdown", "mousedown"],
  release: ["pointerup", "mouseup", "drop", "dragleave", "dragend"],
};
const WATCHED_EVENTS = [...Object.values(PROOFS).flat(), "click", "keydown", "change", "blur"];
const PRESS_EVENTS = wordSet("pointerdown mousedown pointerup mouseup click");
const EMBED_CSS = "iframe,embed,object";
/** These commonly act on the press, and need no click. */
const PRESS_ROLES = wordSet("option menuitem menuitemcheckbox menuitemradio tab combobox slider");
/** If the hub has not ended a watch by then, a click is the user's. */
const LONGEST_WATCH = 5000;

/**
 * @typedef {object} Delivery
 * @property {Element | null} element what the pointer is meant for
 * @property {DOMRect[]} boxes its boxes before the pointer came
 * @property {boolean} willHold whether the press is the start of a drag
 * @property {boolean} isUnheard whether the input raises no event that we could hear
 * @property {boolean} browserTakesKeys
 * @property {number} expires
 * @property {Map<string, number>} heard how many events of each type have come
 * @property {Map<string, number>} counted the browser's own counts, when the watch began
 * @property {boolean} [hovered]
 * @property {boolean} [hasLeftField] whether the press ended an edit
 * @property {MouseEvent[]} presses
 * @property {"missed" | "slipped"} [fault]
 */

/** @type {Delivery | null} */
let delivery = null;
/** Whether a listener of the page's has been seen to keep input from ours. */
let isInputStopped = false;

function listenForInput() {
  for (const type of WATCHED_EVENTS) addEventListener(type, onWatchedInput, true);
}

/**
 * Starts to watch for input, which may be meant for one element.
 * @param {number | null} id
 * @param {boolean} willHold
 */
function watchInput(id, willHold) {
  const element = id === null ? null : elementOf(id);
  delivery = {
    element,
    boxes: element ? boxesOf(surfaceOf(element)) : [],
    willHold,
    isUnheard: document.contentType === "application/pdf" || (!!element && leadsIntoEmbed(element)),
    browserTakesKeys: browserTakesKeys(),
    expires: performance.now() + LONGEST_WATCH,
    heard: new Map(),
    counted: new Map(WATCHED_EVENTS.map((type) => [type, eventsCounted(type)])),
    presses: [],
  };
  if (willHold) pickUp = null;
  // Each time, since `document.open()` drops a window's listeners.
  listenForInput();
}

/** @param {Element} element */
function leadsIntoEmbed(element) {
  const [embed] = element.matches(EMBED_CSS) ? [element] : queryDeep(EMBED_CSS, element);
  return Boolean(embed) && pointsOn(element).some((point) => elementAt(point)?.matches(EMBED_CSS));
}

/**
 * A plug-in, or a frame in which no runtime is asked to watch.
 * @param {Element} element
 */
function isUnwatchedEmbed(element) {
  return element.matches(EMBED_CSS) && !shownFrames().includes(frameIds.get(element) ?? "");
}

/**
 * The browser counts real input, even where no listener of ours gets it.
 * @param {string} type
 */
function eventsCounted(type) {
  return performance.eventCounts.get(type) ?? 0;
}

/** @param {Event} event */
function onWatchedInput(event) {
  if (!delivery || !event.isTrusted) return;
  const { element, heard } = delivery;
  heard.set(event.type, (heard.get(event.type) ?? 0) + 1);
  if (/change|blur/.test(event.type)) delivery.hasLeftField ||= leavesField(delivery, event);
  if (!(event instanceof MouseEvent)) return;
  notePointerAt(event);
  if (performance.now() > delivery.expires) return;
  if (PRESS_EVENTS.has(event.type)) judgePress(delivery, event);
  else if (element) delivery.hovered ||= reaches(event, element);
}

/**
 * Whether a press is ending an edit elsewhere, and its own listeners have left its element in place.
 * @param {Delivery} watched
 * @param {Event} event
 */
function leavesField({ element, presses: [press], heard }, { target }) {
  if (!element || !press || heard.has("pointerup") || !(target instanceof Element)) return false;
  const point = { x: press.clientX, y: press.clientY };
  return (
    !encloses(element, target) && boxesOf(surfaceOf(element)).some((box) => isWithin(point, box))
  );
}

/**
 * @param {Delivery} watched
 * @param {MouseEvent} event
 */
function judgePress(watched, event) {
  const { element, presses } = watched;
  if (PROOFS.press.includes(event.type) && presses.push(event) === 1) {
    if (element && (!reaches(event, element) || hasDodged(watched, event)))
      watched.fault = "missed";
    else if (watched.willHold) notePickUp(element ?? targetOf(event), event);
  }
  // The first of two clicks may have changed the page.
  const isFirstRelease = event.type === "pointerup" && watched.heard.get("pointerup") === 1;
  if (element && isFirstRelease && event.button === 0 && hasSlipped(event, element, watched))
    watched.fault ??= "slipped";
  if (watched.fault === "missed" || (watched.fault && event.type === "click")) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/**
 * What the browser gave the event to. A new hit test may find something else, as `:hover` has changed.
 * @param {MouseEvent} event
 */
function targetOf(event) {
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return null;
  // The path leaves out what is in a closed root.
  const inner = closedRoots.has(target) ? elementAt({ x: event.clientX, y: event.clientY }) : null;
  return encloses(target, inner) ? inner : target;
}

/**
 * @param {MouseEvent} event
 * @param {Element} element
 */
function reaches(event, element) {
  return event.composedPath().includes(element) || lands(targetOf(event), element);
}

/**
 * Whether `:hover` has taken the element from under the pointer, so that the release would miss it.
 * @param {Delivery} watched
 * @param {MouseEvent} press
 */
function hasDodged({ element, boxes }, press) {
  const point = { x: press.clientX, y: press.clientY };
  const isUnder = (/** @type {DOMRect} */ box) => isWithin(point, box);
  if (!element || !boxes.some(isUnder) || boxesOf(surfaceOf(element)).some(isUnder)) return false;
  return !lands(elementAt(point), element);
}

/**
 * Whether the release misses an element because that has moved. It is otherwise if the press has
 * done its work: removed the element, put a menu over it, or captured the pointer.
 * @param {MouseEvent} release
 * @param {Element} element
 * @param {Delivery} watched
 */
function hasSlipped(release, element, { presses, hasLeftField }) {
  if (presses.length === 0 || reaches(release, element)) return false;
  const [hit, surface, control] = [targetOf(release), surfaceOf(element), controlAround(element)];
  const isCaptured = release instanceof PointerEvent && hit?.hasPointerCapture(release.pointerId);
  const actsOnPress =
    PRESS_ROLES.has(roleOf(control)) || presses.some((press) => press.defaultPrevented);
  const isWithdrawn =
    !surface.checkVisibility({ visibilityProperty: true }) ||
    surface.closest("[inert]") !== null ||
    getComputedStyle(surface).pointerEvents === "none";
  if (!hit || isCaptured || actsOnPress) return false;
  const isCopy = (/** @type {Element} */ step) =>
    step.localName === element.localName &&
    step.textContent === element.textContent &&
    ["id", "name", "aria-label"].every(
      (name) => step.getAttribute(name) === element.getAttribute(name),
    );
  if (hasLeftField && !control.isConnected) return lineageOf(hit).some(isCopy);
  if (isWithdrawn || encloses(control, hit)) return false;
  const point = { x: release.clientX, y: release.clientY };
  return encloses(hit, surface) || !boxesOf(surface).some((box) => isWithin(point, box));
}

/**
 * @param {Point} point
 * @param {Box} box
 */
function isWithin({ x, y }, box) {
  return x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
}

/** What has arrived since the watch began. */
function peekDelivery() {
  const watched = delivery;
  const arrived = (/** @type {string} */ type) =>
    watched
      ? Math.max(
          watched.heard.get(type) ?? 0,
          eventsCounted(type) - (watched.counted.get(type) ?? 0),
        )
      : 0;
  isInputStopped ||= WATCHED_EVENTS.some((type) => arrived(type) > 0 && !watched?.heard.has(type));
  const has = (/** @type {keyof typeof PROOFS} */ kind) =>
    PROOFS[kind].some(arrived) || (watched !== null && isBeyondHearing(watched, kind));
  const [moved, pressed] = [has("move"), has("press")];
  const isAstray = watched?.element && watched.hovered === false && !pressed;
  // A field that is left may show a message or draw the form anew. A second click will land.
  const isWorthRepeating = watched?.fault === "slipped" && watched.hasLeftField;
  return {
    moved,
    pressed,
    // A list of the browser's that the press opened may take the release.
    released: has("release") || (pressed && browserTakesKeys()),
    dropped: arrived("drop") > 0,
    keys: arrived("keydown"),
    browserTakesKeys: Boolean(watched?.browserTakesKeys || watched?.isUnheard),
    fault: isAstray || isWorthRepeating ? "missed" : (watched?.fault ?? null),
  };
}

/**
 * Whether the pointer is where no event could tell of this input.
 * @param {Delivery} watched
 * @param {keyof typeof PROOFS} kind
 */
function isBeyondHearing({ element, isUnheard }, kind) {
  if (isUnheard) return true;
  // The browser does not count moves.
  if (kind === "move" && (isInputStopped || !runsScripts()))
    return (element ? surfaceOf(element) : document.documentElement).matches(":hover");
  const embed = element ? null : document.querySelector(`:is(${EMBED_CSS}):hover`);
  return embed !== null && isUnwatchedEmbed(embed);
}

/** Ends the watch. */
function takeDelivery() {
  const receipt = peekDelivery();
  delivery = null;
  return receipt;
}
