// Whether the page has been drawn since a click or a text went into it. The browser often draws
// before settling begins, which then need not wait for a second frame.

const LATER_INPUT_EVENTS = ["keydown", "pointermove", "pointerdown", "scroll"];

/** @type {{mutations: number, focused: Element | null} | null} How things stood at that frame. */
let whenDrawn = null;

function forgetDrawing() {
  whenDrawn = null;
}

/** @param {Document | ShadowRoot} root */
function watchForDrawing(root) {
  const options = { capture: true, passive: true };
  for (const type of LATER_INPUT_EVENTS) root.addEventListener(type, forgetDrawing, options);
  for (const type of ["input", "click"]) root.addEventListener(type, awaitDrawing, options);
}

let awaitsDrawing = false;

function awaitDrawing() {
  forgetDrawing();
  // Between actions the input is the user's, and nothing waits for it.
  if (awaitsDrawing || !appearanceBefore) return;
  awaitsDrawing = true;
  requestAnimationFrame(() => {
    awaitsDrawing = false;
    whenDrawn = { mutations: watch.mutations, focused: focusedElement() };
  });
}

/** Holds once for each input, and not if the page has work of its own for a frame. */
function takeDrawing() {
  const isAsDrawn =
    whenDrawn?.mutations === watch.mutations && whenDrawn.focused === focusedElement();
  forgetDrawing();
  return isAsDrawn && askHook("askedForFrame") === false;
}
