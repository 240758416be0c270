// Finds a point at which real input would reach an element, or what is in the way.

/**
 * @typedef {{point: Point, opens?: string}
 *   | {obstacle: "gone" | "hidden" | "disabled" | "readonly" | "moving" | "unreachable"}
 *   | {obstacle: "covered", cover: object, controls: object[]}} Aim
 */

/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ["center", "end", "start"];

/**
 * @param {number} id
 * @param {"point" | "press" | "edit"} purpose
 * @returns {Promise<Aim>}
 */
async function aimAt(id, purpose) {
  const element = elementOf(id);
  if (!element.isConnected) return { obstacle: "gone" };
  const surface = surfaceOf(element);
  if (!isShown(surface)) return { obstacle: "hidden" };
  const isOff = isDisabled(element) || element.closest("button:disabled") !== null;
  if (purpose !== "point" && isOff) return { obstacle: "disabled" };
  if (purpose === "edit" && isReadOnly(element)) return { obstacle: "readonly" };

  const isClear = (/** @type {Point} */ point) => lands(elementAt(point), element);
  // Some libraries take a press on the very centre of a draggable item for a screen reader's.
  const nudge = purpose === "press" && element.closest("[draggable=true]") ? 1 : 0;
  const clearPoint = () => {
    const found = pointsOn(surface).find(isClear) ?? pointsOfShape(surface).find(isClear);
    const nudged = found && { x: found.x + nudge, y: found.y };
    return nudge && nudged && isClear(nudged) ? nudged : found;
  };
  // A hit test takes milliseconds on a large page, so its answer is kept while nothing can move.
  let point = clearPoint();
  if (!point) markStale();
  if (!point && isControl(surface) && getComputedStyle(surface).pointerEvents === "none") {
    // A virtual list ignores the pointer until it has been still for a while, and each scroll would
    // start that time anew. This one moves nothing that is in view.
    surface.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  } else if (!point) {
    // A sticky bar may cover one alignment and leave another free.
    const free = ALIGNMENTS.some((block) => {
      surface.scrollIntoView({ block, inline: "center", behavior: "instant" });
      return clearPoint();
    });
    // The page reacts to scrolling in the next frame.
    if (free) await nextFrame();
    else surface.scrollIntoView({ block: "center", behavior: "instant" });
  }
  if (!point || mayMove(surface)) {
    if (await isMoving(surface)) return { obstacle: "moving" };
    point = clearPoint();
  }
  if (point) {
    if (purpose !== "point") watch.targets.add(element);
    return { point, opens: purpose === "press" ? newTabAddressOf(element) : undefined };
  }
  const [centre] = pointsOn(surface);
  return coveredBy(centre ? elementAt(centre) : null, element);
}

/**
 * Whether input that hits `hit` works `element`.
 * @param {Element | null} hit
 * @param {Element} element
 */
function lands(hit, element) {
  if (!hit) return false;
  const lineage = lineageOf(hit);
  const inner = lineage.slice(0, Math.max(lineage.indexOf(element), 0));
  // A card's own buttons are not the card. The one that a component is made of is the component.
  const isApart = (/** @type {Element} */ step) =>
    step.matches("a[href],button,input,select") && !fills(step, element);
  if (isControl(element) && inner.some(isApart)) return false;
  if (lineage.includes(element)) return true;
  const surface = surfaceOf(element);
  if (surface !== element && !surface.matches("label,img")) return lineage.includes(surface);
  const label = lineage.find((step) => step.matches("label,a[href],button"));
  if (label instanceof HTMLLabelElement && label.control === element) return true;
  // Slotted text, and an icon that ignores the pointer, are hit as the element around them.
  const ignoresPointer = getComputedStyle(element).pointerEvents === "none";
  const isPart = ignoresPointer && !isControl(element) && isControl(hit) && encloses(hit, element);
  return isPart || (shadowOf(hit) === rootOf(element) && element.querySelector("slot") !== null);
}

/**
 * @param {Element} inner
 * @param {Element} outer
 */
function fills(inner, outer) {
  const [part, whole] = [inner, outer].map((element) => element.getBoundingClientRect());
  return part.width * part.height >= 0.8 * whole.width * whole.height;
}

/**
 * Points to try on the part of an element that is on the screen, the likeliest first.
 * @param {Element} element
 * @returns {Point[]}
 */
function pointsOn(element) {
  const shares = [0.5, 0.25, 0.75, 0.05, 0.95];
  const boxes = boxesOf(element).filter((box) => touchesViewport(box));
  return boxes.slice(0, 4).flatMap((box) => {
    const left = Math.max(box.left, 0);
    const top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left;
    const height = Math.min(box.bottom, innerHeight) - top;
    return shares.flatMap((down) =>
      shares.map((across) => ({ x: left + width * across, y: top + height * down })),
    );
  });
}

/**
 * More points, for an element that fills little of its box.
 * @param {Element} element
 * @returns {Point[]}
 */
function pointsOfShape(element) {
  const along = (/** @type {number} */ count) =>
    Array.from({ length: count }, (_, at) => (at + 0.5) / count);
  const stroke =
    element instanceof SVGElement
      ? element instanceof SVGGeometryElement
        ? element
        : element.querySelector("path,line,polyline,circle,rect")
      : null;
  if (stroke instanceof SVGGeometryElement) {
    const toScreen = stroke.getScreenCTM() ?? undefined;
    return along(15).map((share) => {
      const { x, y } = stroke
        .getPointAtLength(share * stroke.getTotalLength())
        .matrixTransform(toScreen);
      return { x, y };
    });
  }
  if (!element.hasAttribute("usemap") && getComputedStyle(element).clipPath === "none") return [];
  const [{ x, y, width, height }] = boxesOf(element);
  return along(40).flatMap((down) =>
    along(40).map((across) => ({ x: x + width * across, y: y + height * down })),
  );
}

/** @param {Element} element */
function mayMove(element) {
  const lineage = lineageOf(element);
  const animated = lineage.some((step) => step.getAnimations().some(isFiniteAndRunning));
  return animated || lineage.some(wasJustRestyled) || wasJustScrolled();
}

/**
 * Costs a frame or two only when something might be moving the element.
 * @param {Element} element
 */
async function isMoving(element) {
  if (!mayMove(element)) return false;
  await nextFrame();
  const before = element.getBoundingClientRect();
  await nextFrame();
  const after = element.getBoundingClientRect();
  const shift = (/** @type {"x" | "y" | "width" | "height"} */ side) =>
    Math.abs(after[side] - before[side]);
  return Math.max(shift("x"), shift("y"), shift("width"), shift("height")) > 0.5;
}

/**
 * Names the cover as a person would: the dialog or banner, with the controls that may close it.
 * @param {Element | null} hit
 * @param {Element} element
 * @returns {Aim}
 */
function coveredBy(hit, element) {
  const layers = lineageOf(hit).filter((step) => !encloses(step, element));
  const modal = openModal();
  let cover = modal && !encloses(modal, element) ? modal : undefined;
  cover ??= layers.find((step) => step.matches(DIALOG_CSS));
  cover ??= layers.findLast((step) =>
    /fixed|absolute|sticky/.test(getComputedStyle(step).position),
  );
  cover ??= layers[0];
  if (!cover) return { obstacle: "unreachable" };
  if (!cover.matches(DIALOG_CSS)) cover = dialogOnBackdrop(cover) ?? cover;
  const controls = [...queryDeep(CONTROL_CSS, cover)].filter(
    (part) => isControl(part) && isShown(part),
  );
  const buttons = controls.filter((control) => roleOf(control) === "button");
  const shown = (buttons.length > 0 ? buttons : controls).slice(0, 6);
  return { obstacle: "covered", cover: publishSummary(cover), controls: shown.map(publishSummary) };
}

/** @param {Element} backdrop */
function dialogOnBackdrop(backdrop) {
  const inner = [...backdrop.querySelectorAll(DIALOG_CSS)].find(isShown);
  if (inner || contentOf(backdrop)) return inner;
  const beside = [backdrop.nextElementSibling, backdrop.previousElementSibling];
  return [...document.querySelectorAll(DIALOG_CSS), ...beside].find(
    (part) => part && getComputedStyle(part).position !== "static" && isOnTop(part),
  );
}
