// Scrolling, and the measures that a capture needs.

/**
 * Scrolls the page, or the scroller at or around an element.
 * @param {number | null} id
 * @param {Point} offset
 */
async function scrollByOffset(id, offset) {
  const axis = Math.abs(offset.x) > Math.abs(offset.y) ? "x" : "y";
  const scroller = scrollerFor(id === null ? null : elementOf(id), axis);
  const before = positionOf(scroller);
  scroller.scrollBy({ left: offset.x, top: offset.y, behavior: "instant" });
  await nextFrame();
  const after = positionOf(scroller);
  const inside =
    scroller === pageScroller()
      ? undefined
      : publish(lineOf(scroller, roleOf(scroller) || "group"));
  return { ...after, moved: after.x !== before.x || after.y !== before.y, inside };
}

function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/**
 * @param {Element | null} element
 * @param {"x" | "y"} axis
 */
function scrollerFor(element, axis) {
  const scrolls = (/** @type {Element} */ each) => scrollsAlong(each, getComputedStyle(each), axis);
  const page = pageScroller();
  if (element) {
    const inner = () => [...queryDeep("*", element)].find(scrolls);
    return (scrolls(element) ? element : inner()) ?? lineageOf(element).find(scrolls) ?? page;
  }
  const { maxX, maxY } = positionOf(page);
  if ((axis === "y" ? maxY : maxX) > 0 && !openModal()) return page;
  // In an application layout the page stands still and its main pane scrolls.
  return lineageOf(middleOfScreen()).find(scrolls) ?? elementsOnScreen().find(scrolls) ?? page;
}

/** @param {Element} scroller */
function positionOf(scroller) {
  return {
    x: Math.round(scroller.scrollLeft),
    y: Math.round(scroller.scrollTop),
    maxX: Math.max(scroller.scrollWidth - scroller.clientWidth, 0),
    maxY: Math.max(scroller.scrollHeight - scroller.clientHeight, 0),
  };
}

/**
 * Brings an element into view and returns its box.
 * @param {number} id
 * @param {ScrollLogicalPosition} alignment
 */
async function revealElement(id, alignment) {
  const element = surfaceOf(elementOf(id));
  element.scrollIntoView({ block: alignment, inline: alignment, behavior: "instant" });
  await nextFrame();
  return element.getBoundingClientRect().toJSON();
}

function pageMeasures() {
  const page = pageScroller();
  return {
    viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    width: Math.max(page?.scrollWidth ?? 0, innerWidth),
    height: Math.max(page?.scrollHeight ?? 0, innerHeight),
    pixelRatio: devicePixelRatio,
  };
}
