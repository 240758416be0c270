// The texts that a person sees in a part of the page, and how parts lie to each other.

/** @typedef {{text: string, holder: Element, nodes: Text[]}} Piece a run of text that stands by itself */

/**
 * The texts that a person sees in an element.
 * @param {Element} scope
 * @param {(element: Element, style: CSSStyleDeclaration) => boolean} [isLeftOut]
 * @returns {Piece[]}
 */
function piecesIn(scope, isLeftOut) {
  /** @type {Piece[]} */
  const pieces = [];
  /** @type {Piece | null} */
  let open = null;
  const visit = (/** @type {Element} */ element) => {
    const style = getComputedStyle(element);
    if (UNRENDERED_TAGS.has(element.localName) || element.matches("select,textarea,svg")) return;
    const isUnseen =
      isUndisplayed(element, style) || isFaded(element, style) || isClippedAway(element, style);
    if (element !== scope && (isUnseen || isLeftOut?.(element, style))) return;
    const isSpaced = [style.marginLeft, style.marginRight, style.paddingLeft].some(
      (gap) => gap !== "0px",
    );
    const standsApart =
      !/^(inline|contents)$/.test(style.display) || isSpaced || element.matches("small,br");
    const showsText =
      style.visibility === "visible" &&
      style.fontSize !== "0px" &&
      Number.parseFloat(style.textIndent) > -99;
    if (standsApart) open = null;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child);
      if (!(child instanceof Text && showsText && (open || child.data.trim()))) continue;
      if (!open) {
        open = { text: "", holder: element, nodes: [] };
        pieces.push(open);
      }
      open.nodes.push(child);
    }
    if (standsApart) open = null;
  };
  visit(scope);
  for (const piece of pieces)
    piece.text = collapse(
      piece.nodes
        .map((node) => node.data)
        .join("")
        .replace(/[\u200b\u200e\u200f\u2066-\u2069]/g, ""),
    );
  return pieces.filter(({ text }) => text);
}

/**
 * For each element that holds any of these pieces, their text, or `null` if they differ.
 * @param {Piece[]} pieces
 */
function onlyTextsAround(pieces) {
  /** @type {Map<Element, string | null>} */
  const texts = new Map();
  for (const { text, holder } of pieces) {
    for (let /** @type {Element | null} */ step = holder; step; step = step.parentElement) {
      const known = texts.get(step);
      if (known === null || known === text) break;
      texts.set(step, known === undefined ? text : null);
    }
  }
  return texts;
}

/**
 * Whether one box lies within another.
 * @param {DOMRect} inner
 * @param {DOMRect} outer
 */
function liesWithin(inner, outer, slack = 4) {
  return (
    inner.top >= outer.top - slack &&
    inner.bottom <= outer.bottom + slack &&
    inner.left >= outer.left - slack &&
    inner.right <= outer.right + slack
  );
}

/** @param {CSSStyleDeclaration} style */
function isOutOfFlow(style) {
  return style.position === "absolute" || style.position === "fixed";
}

/** @param {Element} element */
function isFramed(element) {
  const style = getComputedStyle(element);
  const hasBorder = style.borderBottomWidth !== "0px" && style.borderBottomStyle !== "none";
  return hasBorder || style.boxShadow !== "none";
}

/** @param {Element} element */
function isFadingIn(element) {
  return lineageOf(element).some((step) => step.getAnimations().some(isFiniteAndRunning));
}
