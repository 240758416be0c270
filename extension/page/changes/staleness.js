// Whether the baseline may be out of date though nothing has mutated. If not, an action need not
// walk the page before its input as well as after.

/** After these a page can look different through its styles alone. */
const RESTYLING_EVENTS = `pointerover pointerout focusin focusout scroll load toggle transitionend
  animationend fullscreenchange`.split(/\s+/);

/** @type {string | null} How things stood at the baseline, or `null` if something has happened since. */
let standing = null;

function markStale() {
  standing = null;
}

/** @param {Document | ShadowRoot} root */
function watchForRestyling(root) {
  for (const type of RESTYLING_EVENTS) {
    root.addEventListener(type, markStale, { capture: true, passive: true });
  }
}

/**
 * What changes without an event: the viewport, the style sheets, and what a script puts in a field.
 * @param {Line[]} lines
 */
function standingOf(lines) {
  const fields = lines.filter(({ element }) => element.matches("input,select,textarea"));
  return JSON.stringify([
    [innerWidth, innerHeight, scrollX, scrollY, location.hash],
    [document.styleSheets.length, document.adoptedStyleSheets.length],
    fields.map(({ element, role }) => [shownValueOf(element, role), statesOf(element, role)]),
  ]);
}

/** @param {Region} baseline */
function markFresh({ lines }) {
  // Without scripts no event is heard, and an animation shows more with each frame.
  const isKnowable = runsScripts() && document.getAnimations().length === 0;
  standing = isKnowable ? standingOf(lines) : null;
}

/** The baseline, if a walk would find the same again. */
function unchangedBaseline() {
  const { baseline, mutatedSinceBaseline } = watch;
  const isFresh = baseline && !mutatedSinceBaseline && standing === standingOf(baseline.lines);
  return isFresh ? baseline : undefined;
}
