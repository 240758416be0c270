// The part of the page that is compared before and after an action: all of a small page, and of
// a large one what is near the viewport. So the cost of a report does not grow with the page.

const SMALL_PAGE_ELEMENTS = 1000;
const LONGEST_REGION = 60_000;

/**
 * @typedef {object} Region
 * @property {Line[]} lines
 * @property {boolean} complete false if the walk was cut short
 * @property {boolean} [isAsRead] whether a snapshot would have the same lines
 * @property {Map<Element, {kept: Node[], shown: number}>} narrowed for parents that lost children:
 *   those kept, and how many of them were displayed
 */

function isLargePage() {
  return document.getElementsByTagName("*").item(SMALL_PAGE_ELEMENTS) !== null;
}

/** @returns {Region} */
function captureRegion() {
  const isLarge = isLargePage();
  /** @type {Region["narrowed"]} */
  const narrowed = new Map();
  let visited = 0;
  const walked = walkRegion((parent) => {
    const children = childrenOf(parent);
    // The count above leaves out shadow trees.
    if (++visited < SMALL_PAGE_ELEMENTS && !isLarge) return children;
    const kept = nearViewport(children, innerHeight / 2);
    if (kept.length < children.length) narrowed.set(parent, { kept, shown: countShown(kept) });
    return kept;
  });
  return { ...walked, narrowed, isAsRead: walked.isAsRead && narrowed.size === 0 };
}

/** @param {Node[]} nodes */
function countShown(nodes) {
  return nodes.filter((node) => node instanceof Element && node.checkVisibility()).length;
}

/** @param {(parent: Element) => Node[]} children */
function walkRegion(children) {
  const walker = new Walker(pageRoot(), { children, withAriaHidden: true });
  const lines = walker.take(LONGEST_REGION);
  return { lines, complete: walker.done, isAsRead: walker.done && !walker.hasMetAriaHidden };
}

/**
 * @param {Node[]} nodes
 * @param {number} margin
 */
function nearViewport(nodes, margin) {
  let candidates = nodes;
  if (nodes.length > 400) {
    // So many siblings are the rows of a list, in order from top to bottom.
    const rows = nodes.filter((node) => node instanceof Element);
    const first = firstRowBelow(rows, -margin);
    const last = firstRowBelow(rows, innerHeight + margin);
    const from = first > 0 ? nodes.indexOf(rows[first - 1]) : 0;
    const to = last < rows.length ? nodes.indexOf(rows[last]) + 1 : nodes.length;
    // Banners and dialogs are attached at either end.
    candidates = nodes.filter(
      (_, at) => (at >= from && at < to) || at < 10 || at >= nodes.length - 20,
    );
  }
  return candidates.filter((node) => {
    if (!(node instanceof Element)) return true;
    const box = node.getBoundingClientRect();
    return box.width === 0 || box.height === 0 || touchesViewport(box, margin);
  });
}

/**
 * @param {Element[]} rows
 * @param {number} top
 */
function firstRowBelow(rows, top) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    let probe = middle;
    while (probe < high - 1 && rows[probe].getClientRects().length === 0) probe++;
    if (rows[probe].getBoundingClientRect().bottom > top) high = middle;
    else low = probe + 1;
  }
  return low;
}

/**
 * Walks the same region again, and whatever has changed outside it.
 * @param {Region} region
 * @param {Set<Node>} changed
 */
function revisitRegion({ narrowed }, changed) {
  if (narrowed.size === 0) return walkRegion(childrenOf);

  /** @type {Map<Element, Set<Node>>} The children that lead to a change. */
  const paths = new Map();
  /** @type {Set<Node>} */
  const ends = new Set();
  for (const node of changed) {
    if (!node.isConnected) continue;
    const holder = node instanceof Element ? node : parentOf(node);
    const end = holder && (node === holder ? holder : lineHolderOf(holder));
    if (!end) continue;
    ends.add(end);
    for (
      let child = end, parent = parentOf(end);
      parent;
      child = parent, parent = parentOf(parent)
    ) {
      paths.set(parent, (paths.get(parent) ?? new Set()).add(child));
    }
  }

  /** @type {Set<Node>} Outside the region, and only on the way to a change. */
  const passedThrough = new Set();
  return walkRegion((parent) => {
    const earlier = passedThrough.has(parent) ? { kept: [], shown: 0 } : narrowed.get(parent);
    if (!earlier) return childrenOf(parent);
    // When a filter hides most rows, those that are left come into view without a change.
    const isFiltered = countShown(earlier.kept) < earlier.shown / 2;
    const inView = isFiltered ? nearViewport(childrenOf(parent), innerHeight / 2) : [];
    const known = new Set([...earlier.kept, ...inView]);
    const extra = paths.get(parent) ?? new Set();
    for (const child of extra) if (!known.has(child) && !ends.has(child)) passedThrough.add(child);
    return childrenOf(parent).filter(
      (child) => known.has(child) || extra.has(child) || changed.has(child),
    );
  });
}

/**
 * Whether a changed attribute may have revealed an element. Outside the region there is no
 * earlier look to compare with.
 * @param {Mutation} record
 */
function mayReveal({ target, attributeName, oldValue }) {
  if (!(target instanceof Element)) return false;
  if (attributeName === "hidden" || attributeName === "open") return true;
  if (attributeName !== "style" && attributeName !== "class") return false;
  const before = oldValue ?? "";
  const after = target.getAttribute(attributeName) ?? "";
  if (attributeName === "style") {
    const hides = /display:\s*none|visibility:\s*hidden/;
    return hides.test(before)
      ? !hides.test(after)
      : /display/.test(after) && !/display/.test(before);
  }
  const count = (/** @type {string} */ classes) =>
    classes.match(/hid|show|visib|open|none/g)?.length;
  return count(before) !== count(after);
}
