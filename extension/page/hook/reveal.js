// Notes the closed shadow roots and click listeners that the page's scripts make, and hands them to
// the runtime (see ../dom/hook-client.js).

const PRESS_TYPES = tableOfWords("click mousedown mouseup pointerdown pointerup");
const MOST_UNREVEALED = 50_000;

/** @type {WeakRef<Node>[]} */
let unrevealed = [];
/** Frameworks listen to everything on their root, which is no control for that. */
const frameworkRoots = newHiddenField();

/** @param {Node} node */
function noteForRuntime(node) {
  if (unrevealed.length < MOST_UNREVEALED) appendTo(unrevealed, new native.WeakRef(node));
}

/** A node crosses between worlds only as an event's related target. */
function revealNoted() {
  const noted = unrevealed;
  unrevealed = [];
  forEachOf(noted, (reference) => {
    const relatedTarget = native.deref(reference);
    if (!relatedTarget || frameworkRoots.get(relatedTarget)) return;
    const details = withoutPrototype({ relatedTarget });
    native.dispatch(native.performance, new native.FocusEvent("pilotfish:revealed", details));
  });
}

function hookRootsAndListeners() {
  const elements = Object.getPrototypeOf(HTMLElement.prototype);
  wrapMethod(elements, "attachShadow", (original, host, args) => {
    const root = native.apply(original, host, args);
    if (root?.mode === "closed") noteForRuntime(root);
    return root;
  });

  wrapMethod(EventTarget.prototype, "addEventListener", (original, target, args) => {
    const result = native.apply(original, target, args);
    const type = args[0];
    if (typeof type !== "string" || !native.inherits(elements, target)) return result;
    if (PRESS_TYPES[type]) noteForRuntime(target);
    else if (type === "compositionend") frameworkRoots.set(target, true);
    else noteFieldListener(target, type);
    return result;
  });

  // React marks each element that has an `onClick` with an empty handler here.
  for (const { prototype } of [HTMLElement, SVGElement]) {
    for (const type in PRESS_TYPES) {
      wrapSetter(prototype, `on${type}`, (original, element, args) => {
        native.apply(original, element, args);
        if (args[0]) noteForRuntime(element);
      });
    }
  }

  native.listen(native.performance, "pilotfish:reveal", revealNoted);
}
