// Where the pointer must go in a drag.

/**
 * @typedef {object} Standing How an element stood when the button went down.
 * @property {Element} element
 * @property {Element | null} parent
 * @property {Element[]} items it and its like, in their order
 * @property {number} position among those
 * @property {string} text
 * @property {DOMRect} box
 * @property {Point} scrolled how far its ancestors were scrolled
 * @property {string} placing the styles that move it
 *
 * @typedef {object} DropPlan
 * @property {number} id
 * @property {Point} offset
 * @property {Element} list the nearest ancestor that has a box
 * @property {DOMRect} listBox
 * @property {Box} slot the target's box before the press, from the start of the list's content
 * @property {{cover: Element, share: Point}} [detour] a free point, where its centre is covered
 * @property {boolean} [isLoose]
 */

/** A handle is no deeper than this in the thing that it moves. */
const DEEPEST_HANDLE = 8;
/** Libraries wait up to this long before a press may become a drag. A long press takes more. */
const LONGEST_HOLD = 350;
/** A list decides by the half of an item that the pointer is in, so its centre decides nothing. */
const LEAN = 2;

/** @type {{lineage: Standing[], from: Point, to: Point} | null} */
let pickUp = null;
/** @type {DropPlan | null} */
let dropPlan = null;

/**
 * @param {Element | null} element
 * @param {MouseEvent} press
 */
function notePickUp(element, { clientX: x, clientY: y }) {
  const parts = lineageOf(element).filter((step) => !step.matches("html,body"));
  const lineage = parts.slice(0, DEEPEST_HANDLE).map(standingNow);
  pickUp = lineage.length > 0 ? { lineage, from: { x, y }, to: { x, y } } : null;
}

/** @param {MouseEvent} event */
function notePointerAt({ clientX: x, clientY: y }) {
  if (pickUp) pickUp.to = { x, y };
}

/**
 * @param {Element} element
 * @returns {Standing}
 */
function standingNow(element) {
  const { left, top, transform, translate, margin } = getComputedStyle(element);
  const [ancestors, items] = [lineageOf(parentOf(element)), itemsLike(element)];
  return {
    element,
    parent: element.parentElement,
    items,
    position: items.indexOf(element),
    text: element.textContent ?? "",
    box: element.getBoundingClientRect(),
    scrolled: {
      x: ancestors.reduce((sum, step) => sum + step.scrollLeft, 0),
      y: ancestors.reduce((sum, step) => sum + step.scrollTop, 0),
    },
    placing: [left, top, transform, translate, margin].join(),
  };
}

/** @param {Element} element */
function itemsLike(element) {
  const siblings = element.parentElement?.querySelectorAll(":scope > *") ?? [element];
  return [...siblings].filter(
    (other) => other === element || (isItemLike(other, element) && other.checkVisibility()),
  );
}

/**
 * @param {Element} one
 * @param {Element} other
 */
function isItemLike(one, other) {
  const classes = [...one.classList];
  const isPlain = classes.length === 0 || other.classList.length === 0;
  return (
    one.localName === other.localName &&
    (isPlain || classes.some((name) => other.classList.contains(name)))
  );
}

/** @param {Element} element */
function isInFlow(element) {
  return (
    element instanceof HTMLElement && !/absolute|fixed/.test(getComputedStyle(element).position)
  );
}

/** @param {Box} box */
function centreOfBox({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

/** Waits for a timer that the press has started. */
async function untilHeld() {
  const giveUpAt = performance.now() + LONGEST_HOLD;
  while (textsIn(askHook("pending")).includes("timer") && performance.now() < giveUpAt)
    await pause(10);
}

/**
 * Notes where the target is before the press moves anything.
 * @param {number} id
 * @param {Point} offset
 */
function planDrop(id, offset) {
  const element = elementOf(id);
  const box = boundsOfTarget(element);
  const list =
    lineageOf(parentOf(element)).find((step) => step.getClientRects().length > 0) ?? element;
  const origin = contentOriginOf(list);
  const slot = { ...box, x: box.x - origin.x, y: box.y - origin.y };
  pickUp = null;
  dropPlan = { id, offset, list, listBox: list.getBoundingClientRect(), slot };
  const cover = elementAt(centreOfBox(box));
  const isOn = (/** @type {Element | null} */ hit) => encloses(element, hit) || lands(hit, element);
  if (!cover || isOn(cover) || offset.x || offset.y) return;
  const free = [...pointsOn(element), ...pointsOfShape(element)].find((point) =>
    isOn(elementAt(point)),
  );
  if (!free) return;
  const share = { x: (free.x - box.x) / box.width, y: (free.y - box.y) / box.height };
  dropPlan.detour = { cover, share };
}

/** @param {Element} element */
function boundsOfTarget(element) {
  const box = surfaceOf(element).getBoundingClientRect();
  return plainBox(box.width > 0 && box.height > 0 ? box : (boxesOf(element)[0] ?? box));
}

/** @param {Element} element */
function contentOriginOf(element) {
  const { x, y } = element.getBoundingClientRect();
  return element === pageScroller()
    ? { x, y }
    : { x: x - element.scrollLeft, y: y - element.scrollTop };
}

/** @param {DropPlan} plan */
function slotNow({ list, slot }) {
  const origin = contentOriginOf(list);
  return { ...slot, x: slot.x + origin.x, y: slot.y + origin.y };
}

/**
 * The picked item, if the target is, or is in, another item of the same list.
 * @param {Element} target
 */
function itemBeside(target) {
  const items = lineageOf(target).slice(0, DEEPEST_HANDLE).filter(isInFlow);
  for (const picked of pickUp?.lineage ?? []) {
    const other = items.find((item) => item.parentElement === picked.parent);
    if (!other || other === picked.element) continue;
    const { width, height } = other.getBoundingClientRect();
    const isInLine =
      Math.abs(width - picked.box.width) < 2 || Math.abs(height - picked.box.height) < 2;
    // Two columns of a board are alike too, but a card is a small part of its own.
    const isCard = pickUp?.lineage.some(
      (inner) =>
        inner.text.trim() !== "" &&
        inner.text !== picked.text &&
        encloses(picked.element, inner.element),
    );
    const isItself = picked === pickUp?.lineage[0] || other === target;
    if (isInLine && isItemLike(other, picked.element) && (!isCard || isItself)) return picked;
  }
  return undefined;
}

/** @param {Element} target */
function isItemOfOtherList(target) {
  const picked =
    pickUp?.lineage.slice(0, 3).filter(({ element }) => !encloses(element, target)) ?? [];
  const items = lineageOf(target).slice(0, 3).filter(isInFlow);
  return items.some((item) =>
    picked.some(
      ({ element, parent }) => item.parentElement !== parent && isItemLike(item, element),
    ),
  );
}

/**
 * Where the pointer must go now, or `null` while the target is not shown.
 * @param {"none" | "needed" | "always"} scroll
 * @returns {Promise<{point: Point, area: Box} | null>}
 */
async function dropLanding(scroll) {
  const plan = dropPlan;
  if (!plan) return null;
  const element = presentElementOf(plan.id);
  if (!isReachable(element)) return null;
  const landing = landingOn(element, plan);
  if (scroll === "none" || (scroll === "needed" && isInReach(landing.point, element)))
    return landing;
  const view = viewAround(element);
  element.scrollIntoView({
    block: landing.area.height > view.height ? "nearest" : "center",
    inline: landing.area.width > view.width ? "nearest" : "center",
    behavior: "instant",
  });
  await untilDrawn();
  return landingOn(element, plan);
}

/**
 * @param {Element} element
 * @param {DropPlan} plan
 */
function landingOn(element, plan) {
  const { offset, detour, list, listBox } = plan;
  const item = itemBeside(element);
  // In a list the target makes room, and the place that it had is meant. That holds unless the
  // list has closed the gap of the picked item.
  const hasClosedUp = list.getBoundingClientRect().height < listBox.height - 1;
  const isCarried = pickUp !== null && encloses(element, pickUp.lineage[0].element);
  const keepsPlace = list.isConnected && (isCarried || (item && !hasClosedUp));
  const area = keepsPlace ? slotNow(plan) : boundsOfTarget(element);
  const point = visibleCentreOf(area, viewAround(element));
  if (detour && standsInWay(detour.cover, area)) {
    point.x = area.x + area.width * detour.share.x;
    point.y = area.y + area.height * detour.share.y;
  } else if (item && !plan.isLoose && !offset.x && !offset.y) {
    const [from, shift] = [centreOfBox(item.box), scrollSince(item)];
    const [across, down] = [point.x + shift.x - from.x, point.y + shift.y - from.y];
    if (Math.abs(across) > item.box.width / 2) point.x += Math.sign(across) * LEAN;
    if (Math.abs(down) > item.box.height / 2) point.y += Math.sign(down) * LEAN;
  } else if (!plan.isLoose && !offset.x && !offset.y && isItemOfOtherList(element)) {
    // It takes the target's place by going in before it.
    point.x -= getComputedStyle(element).direction === "rtl" ? -LEAN : LEAN;
    point.y -= LEAN;
  }
  return { point: { x: point.x + offset.x, y: point.y + offset.y }, area };
}

/** @param {Standing} was */
function scrollSince({ element, parent, scrolled }) {
  const ancestors = lineageOf(parent ?? parentOf(element));
  return {
    x: ancestors.reduce((sum, step) => sum + step.scrollLeft, 0) - scrolled.x,
    y: ancestors.reduce((sum, step) => sum + step.scrollTop, 0) - scrolled.y,
  };
}

/**
 * The dragged thing is not in its own way. Nor is what was dropped there before, unless the browser
 * itself drags, and would give the drop to that.
 * @param {Element} cover
 * @param {Box} area
 */
function standsInWay(cover, area) {
  const picked = pickUp?.lineage.map(({ element }) => element) ?? [];
  if (picked[0] && (encloses(picked[0], cover) || picked.includes(cover))) return false;
  const { left, top, right, bottom } = cover.getBoundingClientRect();
  const liesOnIt = isWithin({ x: left, y: top }, area) && isWithin({ x: right, y: bottom }, area);
  return !liesOnIt || picked.some((step) => step instanceof HTMLElement && step.draggable);
}

/**
 * The part of the viewport that the element's scrollers leave to it.
 * @param {Element} element
 * @returns {Box}
 */
function viewAround(element) {
  let [left, top, right, bottom] = [0, 0, innerWidth, innerHeight];
  for (const step of lineageOf(parentOf(element))) {
    if (step.matches("html,body") || getComputedStyle(step).overflow === "visible") continue;
    const box = step.getBoundingClientRect();
    [left, top] = [Math.max(left, box.left), Math.max(top, box.top)];
    [right, bottom] = [Math.min(right, box.right), Math.min(bottom, box.bottom)];
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/**
 * A drawing board is far larger than its window, and the middle of what shows is meant.
 * @param {Box} area
 * @param {Box} view
 */
function visibleCentreOf(area, view) {
  const centre = centreOfBox(area);
  for (const [axis, side] of /** @type {const} */ ([
    ["x", "width"],
    ["y", "height"],
  ])) {
    const start = Math.max(area[axis], view[axis]);
    const end = Math.min(area[axis] + area[side], view[axis] + view[side]);
    const isOut = centre[axis] < start || centre[axis] > end;
    if (isOut && area[side] > view[side] && end > start) centre[axis] = (start + end) / 2;
  }
  return centre;
}

/**
 * @param {Point} point
 * @param {Element} element
 */
function isInReach(point, element) {
  const hit = elementAt(point);
  if (encloses(element, hit)) return true;
  // What is dragged may be fixed too, and is under the pointer.
  const isBar = (/** @type {Element} */ step) =>
    /fixed|sticky/.test(getComputedStyle(step).position) &&
    !encloses(step, element) &&
    !(pickUp && isWithin(pickUp.to, step.getBoundingClientRect()));
  return isWithin(point, viewAround(element)) && !lineageOf(hit).some(isBar);
}

/** How far the picked element has followed the pointer. */
function dragProgress() {
  const picked = pickUp?.lineage[0];
  if (!picked || !isShown(picked.element)) return null;
  const [was, now] = [picked.box, picked.element.getBoundingClientRect()].map(centreOfBox);
  const shift = { x: now.x - was.x, y: now.y - was.y };
  // A list moves an item too, by giving it another place.
  const isResorted = pickUp?.lineage.some(
    ({ element, parent, position }) =>
      isInFlow(element) &&
      (element.parentElement !== parent || itemsLike(element).indexOf(element) !== position),
  );
  let isLoose = Math.hypot(shift.x, shift.y) >= 1 && !isResorted;
  const target = dropPlan && presentElementOf(dropPlan.id);
  if (dropPlan && target && (itemBeside(target) || isItemOfOtherList(target))) {
    const [slot, box] = [slotNow(dropPlan), boundsOfTarget(target)];
    isLoose &&= Math.hypot(box.x - slot.x, box.y - slot.y) < 1;
    dropPlan.isLoose = isLoose;
  }
  return { shift, isLoose };
}

/** @typedef {{was: Standing, now: Standing}} Followed */
