// Tells a field whose text the page builds from its keys from one whose value it reads.

/** @type {ReturnType<typeof newHiddenField<Record<string, true | undefined>>>} */
const fieldListeners = newHiddenField();

/**
 * @param {Element} element
 * @param {string} type
 */
function noteFieldListener(element, type) {
  if (element.localName === "input")
    (fieldListeners.get(element) ?? fieldListeners.set(element, newTable()))[type] = true;
}

function listensOnlyForKeys() {
  /** @type {any} */
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  if (!field) return false;
  // React listens on its root, and keeps an element's handlers in a property of the element.
  const handlers = newTable();
  forEachOf(native.keys(field), (key) => {
    if (!hasPart(key, "__reactProps")) return;
    forEachOf(native.keys(field[key] ?? {}), (name) => {
      handlers[native.lowerCase(name)] = true;
    });
  });
  const hears = (/** @type {string} */ type) =>
    !!(fieldListeners.get(field)?.[type] || field[`on${type}`] || handlers[`on${type}`]);
  const readsValue = hears("beforeinput") || hears("input") || hears("change") || hears("keyup");
  return (hears("keydown") || hears("keypress")) && !readsValue;
}
