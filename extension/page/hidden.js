// What an isolated world cannot see for itself: closed shadow roots, and click listeners.

const HOST_TAGS = wordSet("article aside blockquote div footer header main nav p section span");
const MOST_PROBED_HOSTS = 2000;
const LONGEST_LISTENING_TEXT = 300;

/** @type {WeakSet<Element>} */
const listeningElements = new WeakSet();

/** Takes in what the page's scripts have made since the last call (see reveal.js). */
function collectRevealed() {
  if (!runsScripts()) return;
  const onRevealed = (/** @type {Event} */ event) => {
    const node = /** @type {FocusEvent} */ (event).relatedTarget;
    if (node instanceof ShadowRoot) adoptRoots(node);
    else if (node instanceof Element) listeningElements.add(node);
    markStale();
  };
  performance.addEventListener("pilotfish:revealed", onRevealed);
  performance.dispatchEvent(new Event("pilotfish:reveal"));
  performance.removeEventListener("pilotfish:revealed", onRevealed);
}

/** @param {ShadowRoot[]} roots */
function adoptRoots(...roots) {
  markStale();
  for (const root of roots) closedRoots.set(root.host, root);
}

/** @type {WeakSet<Element>} */
const probedHosts = new WeakSet();

/**
 * Elements that may have a closed root which no script was seen to attach: the parser made it,
 * or it is older than the hook. The hub asks the browser about them. On a large page only the
 * likely ones are named.
 */
function possibleHosts() {
  const isLarge = isLargePage();
  const hosts = [];
  for (const element of queryDeep(isLarge ? ":empty,:not(:defined)" : "*")) {
    const tag = element.localName;
    if (shadowOf(element) || probedHosts.has(element)) continue;
    if (!tag.includes("-") && !HOST_TAGS.has(tag)) continue;
    probedHosts.add(element);
    if (hosts.push(element) === MOST_PROBED_HOSTS) break;
  }
  return hosts;
}

/**
 * Whether a listener makes an element a control. One on a list serves each of its items, and
 * one on a large block serves who knows what.
 * @param {Element} element
 */
function isWorkedByListener(element) {
  const parent = element.parentElement;
  const isItem = parent !== null && listeningElements.has(parent) && isListOfItems(parent);
  if (!isItem && (!listeningElements.has(element) || isListOfItems(element))) return false;
  return (
    element.childElementCount < 20 &&
    !element.querySelector(CONTROL_CSS) &&
    (element.textContent ?? "").length < LONGEST_LISTENING_TEXT &&
    boxesOf(element).length > 0 &&
    ![...element.querySelectorAll("*")].some((inner) => listeningElements.has(inner))
  );
}

/** @param {Element} element */
function isListOfItems(element) {
  if (element.matches("ul,ol,table,tbody")) return true;
  const first = element.firstElementChild;
  const isAlike = (/** @type {Element | null | undefined} */ other) =>
    other?.localName === first?.localName && other?.classList[0] === first?.classList[0];
  const isPlainText = first?.matches("p,span:not([class])");
  return (
    element.childElementCount > 2 &&
    !isPlainText &&
    isAlike(first?.nextElementSibling) &&
    isAlike(element.lastElementChild)
  );
}
