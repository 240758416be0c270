// A new page that has nothing to show yet, because its application is still starting.

const STILL_STARTING = "the page, which shows nothing yet";

/** Whether a new page is blank, or only says that it is loading, and may yet draw. */
function isStillStarting() {
  if (watch.baseline || window !== top || !document.querySelector("script")) return false;
  const lines = new Walker(pageRoot()).take(120);
  const isWaiting = (/** @type {Line} */ { role, name }) =>
    role === "progressbar" ||
    (!CONTROL_ROLES.has(role) && /^(loading|please wait|starting)\b/i.test(name));
  if (!lines.every((line) => isWaiting(line) || (!line.name && !line.hasRef))) return false;
  // An application's own files may be at work in ways that the hook cannot follow.
  const hasTimer = textsIn(askHook("timers")).length > 0;
  return hasTimer || document.querySelector("script[src],script[type=module]") !== null;
}

/** @type {WeakSet<Element>} */
const pressedPlaceholders = new WeakSet();

/**
 * Flutter draws on a canvas, and describes what it draws only once a screen reader has pressed a
 * button that no pointer can reach.
 * @returns {boolean} whether the page was asked just now
 */
function askForSemantics() {
  const [placeholder] = document.body?.querySelectorAll(":scope > flt-semantics-placeholder") ?? [];
  if (!(placeholder instanceof HTMLElement) || pressedPlaceholders.has(placeholder)) return false;
  pressedPlaceholders.add(placeholder);
  placeholder.click();
  return true;
}
