// The row, card or dialog that tells a control from its like.

/**
 * @typedef {object} Context
 * @property {Element | null} holder
 * @property {string[]} texts
 * @property {(Element | null)[]} sources the element that shows each text
 */

const ROW_CSS = "tr,li,article,[role=row],[role=listitem],[role=article]";
const DIALOG_CSS = "dialog,[role=dialog],[role=alertdialog]";
const MOST_CONTEXT_TEXTS = 12;
const MOST_CARD_ELEMENTS = 80;

/**
 * @param {Element} element
 * @param {string} name
 * @returns {Context}
 */
function contextOf(element, name) {
  for (const holder of lineageOf(parentOf(element))) {
    const isDialog = holder.matches(DIALOG_CSS);
    if (!isDialog && !holder.matches(ROW_CSS) && !isCardOf(holder, element)) continue;
    const nodes = textsAround(element, holder, isDialog ? 2 : MOST_CONTEXT_TEXTS);
    // An age is the same fact a minute later.
    const texts = nodes.map((node) => collapse(node.data).replace(/\d+ ?\p{L}+ ago\b/gu, "ago"));
    // A field's own label, with perhaps an error below it, says nothing that its name does not.
    if (isDialog || (texts.length > 0 && !name.startsWith(texts[0]))) {
      return { holder, texts, sources: nodes.map(parentOf) };
    }
    // A row of fields has only their values to be known by.
    const inputs =
      texts.length === 0 && hasTwinBeside(holder) ? holder.querySelectorAll("input") : [];
    const sources = [...inputs].filter(
      (input) => input !== element && !isToggle(input) && !isPassword(input),
    );
    if (sources.length > 0) return { holder, texts: sources.map((input) => input.value), sources };
  }
  return { holder: null, texts: [], sources: [] };
}

/** @param {Element} element */
function isCard(element) {
  const isNamedSo = /(^|[-_ ])(card|item|row)($|[-_ ])/.test(element.getAttribute("class") ?? "");
  return isNamedSo || hasTwinBeside(element);
}

/**
 * The panes and layers of an application are often built alike too, but they are large, or their
 * neighbours have no such control. What they show says nothing of what a button in them does.
 * @param {Element} holder
 * @param {Element} element
 */
function isCardOf(holder, element) {
  if (holder === document.body || !isCard(holder)) return false;
  const isLarge = holder.getElementsByTagName("*").item(MOST_CARD_ELEMENTS) !== null;
  const isNamedSo = /(^|[-_ ])(card|item|row)($|[-_ ])/.test(holder.getAttribute("class") ?? "");
  if (isNamedSo && !isLarge) return true;
  const labelOf = (/** @type {Element} */ each) =>
    each.getAttribute("aria-label") ?? each.textContent;
  const isLike = (/** @type {Element} */ other) =>
    other.classList[0] === element.classList[0] &&
    (!isLarge || labelOf(other) === labelOf(element));
  return [holder.previousElementSibling, holder.nextElementSibling].some(
    (twin) =>
      twin?.localName === holder.localName &&
      getComputedStyle(twin).position === getComputedStyle(holder).position &&
      (element.getRootNode() !== holder.getRootNode() ||
        Array.prototype.some.call(twin.getElementsByTagName(element.localName), isLike)),
  );
}

/**
 * Whether an element is one of several that are built alike.
 * @param {Element} element
 */
function hasTwinBeside(element) {
  const shapeOf = (/** @type {Element | null | undefined} */ node) =>
    node ? `${node.localName}.${node.classList[0] ?? ""}` : "";
  const buildOf = (/** @type {Element | null} */ node) =>
    [node, node?.firstElementChild, node?.lastElementChild].map(shapeOf).join();
  const neighbours = [element.previousElementSibling, element.nextElementSibling];
  return neighbours.map(buildOf).includes(buildOf(element));
}

/**
 * @param {Element} element
 * @param {Element} holder
 * @param {number} most
 */
function textsAround(element, holder, most) {
  const skipped = `button,select,textarea,script,style,[role=button],[contenteditable],
    [role=alert],[class*=error-],[class*=-error]:not([class*=has-]),.error,.invalid-feedback`;
  /** @type {Text[]} */
  const texts = [];
  const stack = childrenOf(holder).reverse();
  while (stack.length > 0 && texts.length < most) {
    const node = stack.pop();
    if (node instanceof Text && hasWords(node.data)) texts.push(node);
    if (node instanceof Element && node !== element && !node.matches(skipped)) {
      for (const child of childrenOf(node).reverse()) stack.push(child);
    }
  }
  return texts;
}

/**
 * A row's texts up to its first word, so that a running number alone does not identify it.
 * @param {string[]} context
 */
function leadOf(context) {
  const firstWord = context.findIndex((text) => /\p{L}/u.test(text));
  return context.slice(0, firstWord < 0 ? 1 : firstWord + 1).join("\n");
}

/**
 * A context in a few words, for an error that lists lookalikes.
 * @param {string[]} context
 */
function wordsFor(context) {
  return clip(collapse(context.slice(0, 3).join(" ")), 60) || undefined;
}

/** @param {Element} element */
function headingOver(element) {
  for (const step of lineageOf(element).slice(0, 6)) {
    let sibling = step.previousElementSibling;
    for (let left = 20; sibling && left > 0; left--, sibling = sibling.previousElementSibling) {
      if (sibling.matches(HEADING_CSS)) return collapse(sibling.textContent);
    }
  }
  return "";
}
