// What is marked `aria-hidden`. A person sees most of it, so it is read unless it only decorates,
// repeats, or is out of sight.

/**
 * An icon, or a copy of text that is there for assistive tools.
 * @param {Element} element
 */
function isDecoration(element) {
  return isOrnament(element) || hasSpokenTwin(element);
}

/** @param {Element} element */
function isOrnament(element) {
  if (element.matches("input,select,img")) return true;
  if (element.localName === "svg") return !element.querySelector("text");
  if (element.matches("canvas") || element.querySelector("canvas") || !isBrief(element, 30))
    return false;
  // An icon font may draw a word as a picture.
  const isIcon = /icon|symbol/i.test(element.getAttribute("class") ?? "");
  return isIcon || !hasWords(element.textContent ?? "");
}

/**
 * An icon with a listener or a cursor of its own, such as the cross that clears a field.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isClickableOrnament(element, style) {
  if (element.matches("input,select,a[tabindex='-1']") || style.pointerEvents === "none")
    return false;
  return isControl(element, shownRoleOf(element, style)) && boxesOf(element).length > 0;
}

/**
 * Prices, ratings and formulas often come twice: once for the eye and once for screen readers.
 * @param {Element} element
 */
function hasSpokenTwin(element) {
  return [element.previousElementSibling, element.nextElementSibling].some((twin) => {
    if (!twin?.checkVisibility() || !isUnseen(twin, getComputedStyle(twin))) return false;
    const [own, other] = [element, twin].map((each) => comparable(each.textContent));
    const digits = (/** @type {string} */ text) => text.replace(/\D/g, "");
    return other.includes(own) || (digits(own) !== "" && digits(own) === digits(other));
  });
}

/**
 * Whether a block around an element cuts all of it off, as a carousel does its other slides.
 * @param {Element} element
 */
function isCutOff(element) {
  const box = element.getBoundingClientRect();
  if (box.width === 0 || box.height === 0) return false;
  for (const step of lineageOf(element)) {
    const { position, overflowX, overflowY } = getComputedStyle(step);
    if (step === document.body) break;
    if (step !== element) {
      const frame = step.getBoundingClientRect();
      const cuts = (/** @type {string} */ overflow) => overflow === "hidden" || overflow === "clip";
      if (cuts(overflowX) && (box.right <= frame.left + 1 || box.left >= frame.right - 1))
        return true;
      if (cuts(overflowY) && (box.bottom <= frame.top + 1 || box.top >= frame.bottom - 1))
        return true;
      // Beyond a scroller, what counts is where the scroller is.
      if (/auto|scroll/.test(overflowY)) break;
    }
    if (position === "fixed") break;
  }
  return false;
}

/**
 * What keeps the pointer from the page while a menu or dialog is open: a layer over all of the
 * screen, or the root, if the page has been told to ignore the pointer.
 */
function veilOverPage() {
  if (getComputedStyle(pageRoot()).pointerEvents === "none") return document.head ?? undefined;
  return lineageOf(elementAt({ x: 2, y: innerHeight / 2 })).findLast((step) => {
    const { width, height } = step.getBoundingClientRect();
    const fillsScreen = width > innerWidth * 0.9 && height > innerHeight * 0.9;
    return fillsScreen && getComputedStyle(step).position === "fixed";
  });
}

/**
 * Libraries mark all that is beside their open layer, from the top of the page down to the layer.
 * @param {Element} element
 * @param {Element | undefined} veil
 */
function isBehindVeil(element, veil) {
  if (!veil || encloses(veil, element)) return false;
  const layers = [...document.querySelectorAll(`${DIALOG_CSS},[role=listbox],[role=menu]`)];
  return !layers.some((layer) => layer.contains(element));
}
