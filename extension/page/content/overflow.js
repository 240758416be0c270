// What makes a page wider than its viewport.

const MOST_OVERFLOWING = 5;

/** The outermost elements that reach past a side, and by how much. One in a scroller does not. */
function overflowingElements() {
  const width = document.documentElement.clientWidth;
  /** @type {{element: Element, by: number}[]} */
  const found = [];
  const stack = [pageRoot()];
  for (let element = stack.pop(); element; element = stack.pop()) {
    const style = getComputedStyle(element);
    if (!element.checkVisibility() && style.display !== "contents") continue;
    const { left, right } = element.getBoundingClientRect();
    const isPage = element === document.body || element === document.documentElement;
    const clips = !isPage && style.overflowX !== "visible";
    const past = (/** @type {{left: number, right: number}} */ box) =>
      Math.round(style.direction === "rtl" ? -box.left - scrollX : box.right + scrollX - width);
    const children = childrenOf(element).filter((child) => child instanceof Element);
    // A long word reaches out of its box.
    const extra = children.length === 0 && !clips ? element.scrollWidth - element.clientWidth : 0;
    const by = past({ left: left - extra, right: right + extra });
    // A closed drawer waits wholly outside, and widens nothing if it is fixed.
    const isDrawer = style.position === "fixed" && (left >= width || right <= 0);
    if (isDrawer) continue;
    if (by > 1 && !isPage && style.visibility === "visible") found.push({ element, by });
    else if (!clips) stack.push(...children);
  }
  return found
    .sort((one, other) => other.by - one.by)
    .slice(0, MOST_OVERFLOWING)
    .map(({ element, by }) => {
      const line = publishSummary(element);
      const name = line.name || clip(collapse(element.textContent), 60);
      return { node: { ...line, role: line.role || element.localName, name }, by };
    });
}
