// Frames, from their parent's side. Each frame has a runtime of its own; the hub joins them.

/** @type {WeakMap<Element, string>} */
const frameIds = new WeakMap();

/** @type {Map<string, Element>} */
const frameElements = new Map();

/**
 * @param {string} frameId
 * @param {Element} element
 */
function linkFrame(frameId, element) {
  frameIds.set(element, frameId);
  frameElements.set(frameId, element);
}

/** @param {string[]} children the ids of all child frames */
function unlinkedFrames(children) {
  return children.filter((frameId) => !frameElements.has(frameId));
}

/** The ids of the child frames that a person can see, in the page's order. */
function shownFrames() {
  for (const [frameId, element] of frameElements) {
    if (!element.isConnected) frameElements.delete(frameId);
  }
  return [...frameElements]
    .filter(([, element]) => element.clientHeight > 1 && isShown(element))
    .sort(([, a], [, b]) => inPageOrder(a, b))
    .map(([frameId]) => frameId);
}

/**
 * @param {Node} a
 * @param {Node} b
 */
function inPageOrder(a, b) {
  return a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
}

/**
 * Where a point of a child frame's viewport lies in this one's.
 * @param {Element} frame
 * @param {Point} point
 * @returns {Point}
 */
function pointOutside(frame, point) {
  if (!(frame instanceof HTMLElement)) return point;
  const style = getComputedStyle(frame);
  // A flat transform maps the centre of the frame to the centre of its bounding box.
  const fromCentre = new DOMPoint(
    point.x + frame.clientLeft + Number.parseFloat(style.paddingLeft) - frame.offsetWidth / 2,
    point.y + frame.clientTop + Number.parseFloat(style.paddingTop) - frame.offsetHeight / 2,
    0,
    0,
  );
  const turned = lineageOf(frame).reduce(
    (vector, step) => transformOf(step).transformPoint(vector),
    fromCentre,
  );
  const box = frame.getBoundingClientRect();
  return {
    x: box.left + box.width / 2 + turned.x * frame.currentCSSZoom,
    y: box.top + box.height / 2 + turned.y * frame.currentCSSZoom,
  };
}

/** @param {Element} element */
function transformOf(element) {
  const { rotate, scale, transform } = getComputedStyle(element);
  const parts = [
    /^\S+deg$/.test(rotate) ? `rotate(${rotate})` : "",
    scale === "none" ? "" : `scale(${scale.split(" ").slice(0, 2).join(",")})`,
    transform === "none" ? "" : transform,
  ];
  return new DOMMatrix(parts.join(" ").trim());
}

/**
 * Carries a point of a child frame into this one, where it must not be covered either.
 * @param {string} frameId
 * @param {Point} inner
 * @returns {Promise<Aim>}
 */
async function aimThroughFrame(frameId, inner) {
  const frame = frameElements.get(frameId);
  if (!frame || !isShown(frame)) return { obstacle: "hidden" };
  const reaches = () => elementAt(pointOutside(frame, inner)) === frame;
  if (!reaches()) {
    frame.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    const { x, y } = pointOutside(frame, inner);
    scrollBy({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: "instant" });
    await nextFrame();
  }
  if (await isMoving(frame)) return { obstacle: "moving" };
  const point = pointOutside(frame, inner);
  return reaches() ? { point } : coveredBy(elementAt(point), frame);
}

/**
 * The bounding boxes, in this viewport, of boxes in a child frame.
 * @param {string} frameId
 * @param {Box[]} boxes
 * @returns {Box[]}
 */
function boxesThroughFrame(frameId, boxes) {
  const frame = frameElements.get(frameId);
  if (!frame) return boxes;
  return boxes.map(({ x, y, width, height }) => {
    const [p1, p2, p3, p4] = [
      { x, y },
      { x: x + width, y },
      { x: x + width, y: y + height },
      { x, y: y + height },
    ].map((corner) => pointOutside(frame, corner));
    return plainBox(DOMQuad.fromQuad({ p1, p2, p3, p4 }).getBounds());
  });
}

/**
 * The child frame at a point, and the point in that frame's viewport.
 * @param {Point} point
 */
function pointInFrame(point) {
  const frame = elementAt(point);
  const frameId = frame && frameIds.get(frame);
  if (!frame || !frameId) return null;
  const [origin, right, down] = [
    { x: 0, y: 0 },
    { x: 1, y: 0 },
    { x: 0, y: 1 },
  ].map((inner) => pointOutside(frame, inner));
  const outward = new DOMMatrix([
    right.x - origin.x,
    right.y - origin.y,
    down.x - origin.x,
    down.y - origin.y,
    origin.x,
    origin.y,
  ]);
  const { x, y } = outward.inverse().transformPoint(point);
  return { frameId, point: { x, y } };
}

/** @param {number} id */
function frameIdOf(id) {
  return frameIds.get(elementOf(id)) ?? null;
}

function focusedFrameId() {
  const focused = focusedElement();
  return (focused && frameIds.get(focused)) ?? null;
}
