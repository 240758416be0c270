// Whether the page has been drawn since text went into it. The browser draws before it runs the
// task that reads the text back, and settling then need not wait for a second frame.

const LATER_INPUT_EVENTS = ["keydown", "pointermove", "pointerdown", "focusin", "scroll"];

/** @type {number | null} The count of mutations at that frame. */
let mutationsWhenDrawn = null;

function forgetDrawing() {
  mutationsWhenDrawn = null;
}

/** @param {Document | ShadowRoot} root */
function watchForDrawing(root) {
  const options = { capture: true, passive: true };
  for (const type of LATER_INPUT_EVENTS) root.addEventListener(type, forgetDrawing, options);
  root.addEventListener("input", awaitDrawing, options);
}

function awaitDrawing() {
  forgetDrawing();
  requestAnimationFrame(() => {
    mutationsWhenDrawn = watch.mutations;
  });
}

/** Holds once for each input, and not if the page has work of its own for a frame. */
function takeDrawing() {
  const isDrawn = mutationsWhenDrawn === watch.mutations && askHook("askedForFrame") === false;
  forgetDrawing();
  return isDrawn;
}
