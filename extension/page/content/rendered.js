// The content that a person can see, as a small tree. `read_page` writes it in three formats.

/**
 * @typedef {object} Rendered
 * @property {Element} element
 * @property {string} tag
 * @property {string} display
 * @property {boolean} keepsSpaces
 * @property {(Rendered | string)[]} children
 */

const UNREAD_TAGS = wordSet("svg iframe frame object embed canvas video audio");

/**
 * @param {number | null} id
 * @param {"text" | "markdown" | "html"} format
 */
function readPage(id, format) {
  const root = id === null ? pageRoot() : elementOf(id);
  /** @type {Element[]} */
  const frames = [];
  const tree = renderedTree(root, frames, format !== "html");
  const writers = { text: plainTextOf, markdown: markdownOf, html: innerHtmlOf };
  return { content: tree ? writers[format](tree).trim() : "", frames: frames.map(publishSummary) };
}

/**
 * @param {Element} element
 * @param {Element[]} frames collects the visible frames, whose content is not included
 * @param {boolean} spellsOutStyle whether to add the text that only styling shows
 * @returns {Rendered | null}
 */
function renderedTree(element, frames, spellsOutStyle) {
  const tag = element.localName;
  if (UNRENDERED_TAGS.has(tag)) return null;
  const style = getComputedStyle(element);
  if (tag !== "br" && isUnseen(element, style)) return null;
  if (element.getAttribute("aria-hidden") === "true" && !hasSpokenTwin(element)) return null;
  if (UNREAD_TAGS.has(tag)) {
    if (frameIds.has(element) && isShown(element)) frames.push(element);
    return null;
  }

  const keepsSpaces = style.whiteSpaceCollapse !== "collapse";
  /** @type {Rendered} */
  const node = { element, tag, display: style.display, keepsSpaces, children: [] };
  if (element.matches("input,textarea,select")) {
    if (style.visibility !== "visible") return null;
    const role = roleOf(element);
    const value = role === "button" ? nameOf(element, role) : shownValueOf(element, role);
    if (value && !isPassword(element)) node.children.push(value);
    return node;
  }
  if (spellsOutStyle && isExponent(element)) node.children.push("^");
  if (spellsOutStyle && !element.firstChild && style.visibility === "visible") {
    const generated = generatedTextAround(element);
    if (hasWords(generated)) node.children.push(` ${generated} `);
  }
  /** @type {boolean | undefined} */
  let showsText;
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      showsText ??= !foldsContent(element, style) && isLegible(element, style);
      if (showsText) node.children.push(keepsSpaces ? child.data : child.data.replace(/\s+/g, " "));
    } else if (child instanceof Element) {
      const inner = renderedTree(child, frames, spellsOutStyle);
      if (inner) node.children.push(inner);
    }
  }
  return style.visibility === "visible" || node.children.length > 0 ? node : null;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isUnseen(element, style) {
  return isUndisplayed(element, style) || isFaded(element, style) || isClippedAway(element, style);
}

/**
 * Prices and ratings often come twice: once for the eye and once for screen readers.
 * Dropping both would lose them.
 * @param {Element} element
 */
function hasSpokenTwin(element) {
  return [element.previousElementSibling, element.nextElementSibling].some((twin) => {
    const digits = (/** @type {Element} */ each) => (each.textContent ?? "").replace(/\D/g, "");
    const repeats = twin && digits(element) !== "" && digits(twin) === digits(element);
    return repeats && twin.checkVisibility() && isUnseen(twin, getComputedStyle(twin));
  });
}

/**
 * Whether an element's own text can be made out.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isLegible(element, style) {
  if (style.visibility !== "visible" || Number.parseFloat(style.fontSize) < 2) return false;
  if (Number.parseFloat(style.textIndent) < -900) return false;
  const color = style.color;
  if (isTransparent(color)) return style.backgroundClip === "text";
  return style.textShadow !== "none" || color !== plainBackgroundOf(element, color);
}

/** @param {string} color */
function isTransparent(color) {
  return /^rgba\(.*, 0\)$/.test(color);
}

/**
 * The colour behind an element, if nothing but a colour can be behind it.
 * @param {Element} element
 * @param {string} textColor
 */
function plainBackgroundOf(element, textColor) {
  for (let /** @type {Element | null} */ step = element; step; step = parentOf(step)) {
    const style = getComputedStyle(step);
    if (style.backgroundImage !== "none") return null;
    if (!isTransparent(style.backgroundColor)) return style.backgroundColor;
    // Positioned text may lie over a picture.
    if (style.position !== "static") return null;
    if (step === document.documentElement && style.colorScheme.includes("dark")) return null;
  }
  return textColor === "rgb(255, 255, 255)" ? textColor : null;
}

/** @param {Rendered} node */
function isBlockNode(node) {
  return !/^(inline|contents|ruby)/.test(node.display);
}
