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
  const rendering = newRendering(format !== "html");
  const tree = renderedTree(root, frames, format !== "html", rendering);
  const writers = { text: plainTextOf, markdown: markdownOf, html: innerHtmlOf };
  const unread = [...frames.map(publishSummary), ...rendering.partial.map(publish)];
  return { content: tree ? writers[format](tree).trim() : "", frames: unread };
}

/**
 * What one reading finds on its way, and remembers.
 * @param {boolean} spellsOutStyle
 */
function newRendering(spellsOutStyle) {
  return {
    partial: /** @type {Line[]} */ ([]),
    backdrops: /** @type {Map<Element, string>} */ (new Map()),
    mayHaveGeneratedText: spellsOutStyle ? generatedTextTest() : () => false,
  };
}

/**
 * @param {Element} element
 * @param {Element[]} frames collects the visible frames, whose content is not included
 * @param {boolean} spellsOutStyle whether to add the text that only styling shows
 * @param {ReturnType<typeof newRendering>} rendering
 * @returns {Rendered | null}
 */
function renderedTree(element, frames, spellsOutStyle, rendering = newRendering(spellsOutStyle)) {
  const tag = element.localName;
  if (UNRENDERED_TAGS.has(tag)) return null;
  const style = getComputedStyle(element);
  if (tag !== "br" && isUnseen(element, style)) return null;
  if (element.getAttribute("aria-hidden") === "true") {
    const isOnlyDrawn = isOrnament(element) && !hasSpokenTwin(element);
    if (isOnlyDrawn || isCutOff(element)) return null;
  }
  rendering.partial.push(...partialLinesOf(element, style));
  if (tag === "canvas" && spellsOutStyle) return renderedFallbackOf(element);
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
  const [before, after] = rendering.mayHaveGeneratedText(element)
    ? generatedTextAround(element)
    : [];
  if (before) node.children.push(before);
  /** @type {boolean | undefined} */
  let showsText;
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      showsText ??= !foldsContent(element, style) && isLegible(element, style, rendering.backdrops);
      if (showsText) node.children.push(keepsSpaces ? child.data : child.data.replace(/\s+/g, " "));
    } else if (child instanceof Element) {
      const inner = renderedTree(child, frames, spellsOutStyle, rendering);
      if (inner) node.children.push(inner);
    }
  }
  if (after) node.children.push(after);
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
 * Whether an element's own text can be made out.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Map<Element, string>} [backdrops]
 */
function isLegible(element, style, backdrops = new Map()) {
  if (style.visibility !== "visible" || Number.parseFloat(style.textIndent) < -900) return false;
  if (isTransparent(style.color)) return style.backgroundClip === "text";
  return !blendsIn(element, style, backdrops);
}

/**
 * What is drawn on a canvas, as far as its content says.
 * @param {Element} canvas
 * @returns {Rendered | null}
 */
function renderedFallbackOf(canvas) {
  const texts = fallbackLinesOf(canvas).filter((line) => line.part !== undefined);
  const block = { element: canvas, tag: "div", display: "block", keepsSpaces: false };
  const children = texts.map((line) => ({ ...block, children: [line.name] }));
  return children.length > 0 ? { ...block, children } : null;
}

/** @param {Rendered} node */
function isBlockNode(node) {
  return !/^(inline|contents|ruby)/.test(node.display);
}
