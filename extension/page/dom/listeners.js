// Elements that only a click listener makes a control. The hook tells which have one.

const LONGEST_LISTENING_TEXT = 300;

/** @type {WeakSet<Element>} */
const listeningElements = new WeakSet();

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
