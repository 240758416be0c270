// What is rendered, and what of that a person can see.

const UNRENDERED_TAGS = wordSet("script style noscript template head meta link title datalist");

/**
 * Whether nothing of the element or its content is displayed. Takes the parent as displayed.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isUndisplayed(element, style) {
  const display = style.display;
  if (display === "none") return true;
  if (display === "contents") return false;
  if (!element.checkVisibility()) return true;
  if (element === document.body || element === document.documentElement) return false;
  // Most of a page is runs of text, which none of the styles below can hide.
  if (display === "inline" && element instanceof HTMLElement && element.firstChild) return false;

  const position = style.position;
  const clips =
    display !== "inline" && (style.overflowX !== "visible" || style.overflowY !== "visible");
  // Scaled to nothing, as a closed menu may be.
  if (style.transform.startsWith("matrix(0, 0, 0,") && element.getAnimations().length === 0)
    return true;
  if (!clips && position !== "fixed" && position !== "absolute") return false;

  const box = element.getBoundingClientRect();
  if (box.height === 0 || box.width === 0) {
    const overflow = box.height === 0 ? style.overflowY : style.overflowX;
    return overflow !== "visible" && !holdsFixedChild(element);
  }
  // A closed drawer or toast waits outside the screen, where no scrolling reaches.
  if (position === "fixed") return !touchesViewport(box) && !hasTransformedAncestor(element);
  return position === "absolute" && isBeforePageStart(element, box);
}

/**
 * A mount point for toasts has no height, and nor have the wrappers in it.
 * @param {Element} element
 * @returns {boolean}
 */
function holdsFixedChild(element) {
  return childElementsOf(element).some(
    (child) =>
      getComputedStyle(child).position === "fixed" ||
      (child.clientHeight === 0 && child.checkVisibility() && holdsFixedChild(child)),
  );
}

/**
 * A transform makes a fixed descendant scroll with the page.
 * @param {Element} element
 */
function hasTransformedAncestor(element) {
  return lineageOf(parentOf(element)).some((step) => getComputedStyle(step).transform !== "none");
}

/**
 * @param {Element} element
 * @param {DOMRect} box
 */
function isBeforePageStart(element, box) {
  if (box.right > 0 && box.bottom > 0) return false;
  const ancestors = lineageOf(parentOf(element));
  const scrolledX = ancestors.reduce((sum, step) => sum + step.scrollLeft, 0);
  const scrolledY = ancestors.reduce((sum, step) => sum + step.scrollTop, 0);
  return box.right + scrolledX <= 0 || box.bottom + scrolledY <= 0;
}

/**
 * @param {DOMRect} box
 * @param {number} margin
 */
function touchesViewport(box, margin = 0) {
  return (
    box.bottom > -margin &&
    box.right > -margin &&
    box.top < innerHeight + margin &&
    box.left < innerWidth + margin
  );
}

/**
 * Fully transparent, and not about to fade in.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isFaded(element, style) {
  if (style.opacity !== "0") return false;
  if (element.getAnimations().some((animation) => animation.playState === "running")) return false;
  const revealedByScrolling =
    style.transitionDuration !== "0s" && element.getBoundingClientRect().top > innerHeight;
  return !revealedByScrolling;
}

/**
 * Shrunk or clipped to nothing, as text meant for screen readers is.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isClippedAway(element, style) {
  if (/^rect\([01]px,? [01]px,? [01]px,? [01]px\)$/.test(style.clip)) return true;
  if (/^(inset\((50|100)%\)|circle\(0(px|%)?[ )])/.test(style.clipPath)) return true;
  if (style.overflow === "visible" && style.transform === "none") return false;
  if (element === document.body || style.display === "contents") return false;
  const box = element.getBoundingClientRect();
  return box.width <= 1 && box.height <= 1;
}

/**
 * Whether an element counts as visible for a selector.
 * @param {Element} element
 * @returns {boolean}
 */
function isShown(element) {
  if (!element.isConnected) return false;
  const style = getComputedStyle(element);
  if (style.display !== "contents" && !element.checkVisibility({ visibilityProperty: true })) {
    return false;
  }
  if (boxesOf(element).length === 0) return false;
  return !lineageOf(element).some((step) => isUndisplayed(step, getComputedStyle(step)));
}

/**
 * The boxes that an element covers; for a wrapper with no area, those of its content.
 * @param {Element} element
 * @returns {DOMRect[]}
 */
function boxesOf(element) {
  const hasArea = (/** @type {DOMRect} */ box) => box.width > 0 && box.height > 0;
  const own = [...element.getClientRects()].filter(hasArea);
  if (own.length > 0) return own;
  const content = document.createRange();
  content.selectNodeContents(shadowOf(element) ?? element);
  return [...content.getClientRects()].filter(hasArea);
}

/** @param {CSSStyleDeclaration} style */
function isInline(style) {
  const display = style.display;
  return display.startsWith("inline") || display === "contents" || display.startsWith("ruby");
}

/**
 * Whether the element's own text is folded away, as in a closed `<details>`.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function foldsContent(element, style) {
  if (element instanceof HTMLDetailsElement) return !element.open;
  return style.contentVisibility === "hidden";
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {"x" | "y"} axis
 */
function scrollsAlong(element, style, axis) {
  const overflow = axis === "y" ? style.overflowY : style.overflowX;
  if (overflow !== "auto" && overflow !== "scroll") return false;
  if (element === document.documentElement) return false;
  // The body's overflow belongs to the viewport unless the root has its own.
  if (element === document.body) {
    if (getComputedStyle(document.documentElement).overflow === "visible") return false;
  }
  return axis === "y"
    ? element.scrollHeight > element.clientHeight + 1
    : element.scrollWidth > element.clientWidth + 1;
}

/**
 * Raised digits after digits, which as plain text would make another number.
 * @param {Element} element
 */
function isExponent(element) {
  if (element.localName !== "sup") return false;
  return (
    /^\d/.test(element.textContent ?? "") && /\d$/.test(element.previousSibling?.textContent ?? "")
  );
}
