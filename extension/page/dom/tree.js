// The flat tree: the DOM as it is rendered, through shadow roots and slots.
// A form's named fields hide its own `children`, `id` and `title`, so the runtime avoids those.

/** @type {WeakMap<Element, ShadowRoot>} Those that the hook or the hub has handed over. */
const closedRoots = new WeakMap();

/** @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
function childrenOf(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const shadow = shadowOf(element);
  if (shadow) observeRoot(shadow);
  const children = [];
  for (let child = (shadow ?? element).firstChild; child; child = child.nextSibling) {
    children.push(child);
  }
  return children;
}

/** @param {Element} element */
function childElementsOf(element) {
  return childrenOf(element).filter((child) => child instanceof Element);
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
function parentOf(node) {
  if ((node instanceof Element || node instanceof Text) && node.assignedSlot) {
    return node.assignedSlot;
  }
  if (node.parentNode instanceof ShadowRoot) return node.parentNode.host;
  const parent = node.parentElement;
  const closed = parent && closedRoots.get(parent);
  if (!closed) return parent;
  // `assignedSlot` does not give away a closed root's slot.
  const slots = [...closed.querySelectorAll("slot")];
  return slots.find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * The element and its ancestors, innermost first.
 * @param {Element | null} element
 */
function lineageOf(element) {
  const lineage = [];
  for (let step = element; step; step = parentOf(step)) lineage.push(step);
  return lineage;
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
function encloses(outer, inner) {
  return lineageOf(inner).includes(outer);
}

/**
 * Matches of a CSS selector: those of the scope first, then those of each shadow root in it.
 * Lazy, since looking for shadow roots visits every element.
 * @param {string} css
 * @param {ParentNode} scope
 * @returns {Generator<Element>}
 */
function* queryDeep(css, scope = document) {
  yield* scope.querySelectorAll(css);
  for (const root of shadowRootsIn(scope)) yield* queryDeep(css, root);
}

/** @param {ParentNode} scope */
function shadowRootsIn(scope) {
  const roots = [];
  const elements = document.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT);
  for (let /** @type {Node | null} */ node = scope; node; node = elements.nextNode()) {
    const root = node instanceof Element && shadowOf(node);
    if (root) roots.push(root);
  }
  return roots;
}

/** @param {Element} element */
function rootOf(element) {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? root : document;
}

function focusedElement() {
  let focused = document.activeElement;
  while (focused) {
    const inner = shadowOf(focused)?.activeElement;
    if (!inner) break;
    focused = inner;
  }
  return focused;
}

/** @param {Point} point */
function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  while (hit) {
    const inner = shadowOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit) break;
    hit = inner;
  }
  return hit;
}

/** @returns {Element} */
function pageRoot() {
  return document.body ?? document.documentElement ?? document.createElement("body");
}

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {width: number, height: number}} Box */

/** @param {Box} box */
function plainBox({ x, y, width, height }) {
  return { x, y, width, height };
}
