// Tells a field whose text the page builds from its keys from one whose value it reads.

/** @type {WeakMap<EventTarget, Set<string>>} */
const fieldListeners = new WeakMap();

/**
 * @param {Element} element
 * @param {string} type
 */
function noteFieldListener(element, type) {
  if (element.localName === "input")
    fieldListeners.set(element, (fieldListeners.get(element) ?? new Set()).add(type));
}

function listensOnlyForKeys() {
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  if (!field) return false;
  // React listens on its root, and keeps an element's handlers here.
  const props = Object.entries(field).find(([key]) => key.startsWith("__reactProps"))?.[1] ?? {};
  const handlers = Object.keys(props).map((name) => name.toLowerCase());
  const hears = (/** @type {string} */ type) =>
    fieldListeners.get(field)?.has(type) ||
    Reflect.get(field, `on${type}`) ||
    handlers.includes(`on${type}`);
  return (
    ["keydown", "keypress"].some(hears) && !["beforeinput", "input", "change", "keyup"].some(hears)
  );
}
