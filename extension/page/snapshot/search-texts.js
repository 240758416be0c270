// Where on a large page a search can match. Gathering texts costs a fraction of a walk, which must
// also judge how each element is drawn. The texts include all that a line can say, and more.

/**
 * @typedef {object} PageTexts
 * @property {Element[]} elements all of them, in the page's order
 * @property {number[]} headings the places among them of headings and defined terms
 * @property {string[]} texts
 * @property {Node[]} sources the node whose lines may hold each text
 * @property {Element[]} alwaysWalked those whose lines only a walk can tell
 */

const NAMING_ATTRIBUTES = wordSet(`aria-label title alt placeholder aria-placeholder
  data-placeholder label aria-valuetext aria-valuenow`);
const HEADING_TAGS = wordSet("h1 h2 h3 h4 h5 h6 dt");
/** @type {string[]} */
const NO_ATTRIBUTES = [];
const VALUE_TAGS = wordSet("input textarea progress meter");
/** A query of several words may name a line's role. */
const ROLE_WORDS = [CONTROL_ROLES, LANDMARK_ROLES, GROUP_ROLES, OTHER_ROLES, EMBED_ROLES]
  .flatMap((roles) => [...roles])
  .join(" ");

/** @returns {PageTexts} */
function gatherPageTexts() {
  /** @type {PageTexts} */
  const page = { elements: [], headings: [], texts: [], sources: [], alwaysWalked: [] };
  const mayHaveGeneratedText = generatedTextTest();
  const add = (/** @type {Node} */ source, /** @type {string | null | undefined} */ text) => {
    const trimmed = text?.trim();
    if (!trimmed) return false;
    page.texts.push(trimmed);
    page.sources.push(source);
    return true;
  };
  const stack = [pageRoot()];
  /** Elements from this height of the stack up are inside one that is not drawn. */
  let undrawnFrom = Number.POSITIVE_INFINITY;
  for (let element = stack.pop(); element; element = stack.pop()) {
    const height = stack.length;
    if (height < undrawnFrom) undrawnFrom = Number.POSITIVE_INFINITY;
    const tag = element.localName;
    if (UNRENDERED_TAGS.has(tag) && tag !== "title") continue;
    const attributes = element.hasAttributes() ? element.getAttributeNames() : NO_ATTRIBUTES;
    if (HEADING_TAGS.has(tag) || (attributes.includes("role") && element.matches(HEADING_CSS)))
      page.headings.push(page.elements.length);
    page.elements.push(element);
    const children = childrenOf(element);
    let [hasText, hasElements] = [false, false];
    for (let at = children.length - 1; at >= 0; at--) {
      const child = children[at];
      if (child instanceof Text) hasText = add(child, child.data) || hasText;
      else if (child instanceof Element) hasElements = stack.push(child) > 0;
    }
    for (const name of attributes) {
      if (NAMING_ATTRIBUTES.has(name)) add(element, element.getAttribute(name));
      else if (name === "aria-labelledby") add(element, labelledByOf(element));
      else if (name === "usemap") page.alwaysWalked.push(element);
    }
    if (tag === "table" || tag === "fieldset") add(element, nativeNameOf(element));
    if (tag === "canvas" || (attributes.length > 0 && isCodeEditor(element)))
      page.alwaysWalked.push(element);
    const mayWrite = mayHaveGeneratedText(element);
    if (hasText && !hasElements && !mayWrite && !VALUE_TAGS.has(tag) && attributes.length === 0)
      continue;
    // Styles are slow to ask for where nothing is drawn. A hidden input may have a line at its label.
    if (height >= undrawnFrom && tag !== "input") continue;
    const style = getComputedStyle(element);
    if (hasElements && style.display === "none") undrawnFrom = height;
    if (hasElements && partialLinesOf(element, style).length > 0) page.alwaysWalked.push(element);
    if (mayWrite) {
      add(element, generatedTextOf(element, "::before"));
      add(element, generatedTextOf(element, "::after"));
    }
    // A bare wrapper is a control only by its cursor or a listener.
    const isBare =
      attributes.length === 0 &&
      hasElements &&
      !CONTROL_ROLES.has(TAG_ROLES.get(tag) ?? "") &&
      tag !== "select" &&
      tag !== "body";
    if (isBare && (hasText || (style.cursor !== "pointer" && !isWorkedByListener(element))))
      continue;
    for (const text of unwrittenTextsOf(element, style, hasText)) add(element, text);
  }
  return page;
}

/**
 * What an element's own line says that is in no text node or naming attribute.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {boolean} hasText
 * @returns {(string | undefined)[]}
 */
function unwrittenTextsOf(element, style, hasText) {
  const role = hasText ? roleOf(element) : shownRoleOf(element, style);
  if (role === "img") return [unnamedImageLineOf(element)?.hint];
  const hasValue = VALUE_TAGS.has(element.localName);
  if (!hasValue && !isControl(element, role)) return [];
  if (hasText && NAMED_BY_CONTENT.has(role)) return [];
  const name = nameOf(element, role);
  const value = hasValue && !isPassword(element) ? shownValueOf(element, role) : "";
  return [name || hintOf(element, NAMED_BY_CONTENT.has(role)), value];
}

/**
 * The words of a query that a line can have only from the page.
 * @param {string} query
 */
function pageWordsIn(query) {
  const words = [...(query.match(/[\p{L}\p{N}]+/gu) ?? [])];
  return query.includes(" ") ? words.filter((word) => !ROLE_WORDS.includes(word)) : words;
}

/**
 * The nodes of which one or more are in every line that has all these words.
 * @param {PageTexts} page
 * @param {string[]} words
 * @returns {Node[] | undefined}
 */
function sourcesOf({ texts, sources }, words) {
  // A style may put a text in capitals, which makes "SS" of "ß".
  const folded = withoutAccents(texts.join("\0").toLowerCase()).toUpperCase().split("\0");
  if (folded.length !== texts.length) return undefined;
  const byWord = words.map((word) => {
    const mayHold = holdingTest(folded, word.toUpperCase());
    return sources.filter((_, at) => mayHold(folded[at]));
  });
  return byWord.sort((a, b) => a.length - b.length)[0];
}

/**
 * A test for the texts that hold a word, or the end of one that other texts begin.
 * @param {string[]} texts
 * @param {string} word
 */
function holdingTest(texts, word) {
  /** @type {string[]} */
  const ends = [];
  const byLastLetter = Map.groupBy(texts, (text) => text[text.length - 1]);
  for (let cut = 1; cut < word.length; cut++) {
    const start = word.slice(0, cut);
    const endsSo = (/** @type {string} */ text) => text.endsWith(start) || start.endsWith(text);
    if (byLastLetter.get(word[cut - 1])?.some(endsSo)) ends.push(word.slice(cut));
  }
  return (/** @type {string} */ text) =>
    text.includes(word) || ends.some((end) => text.startsWith(end));
}
