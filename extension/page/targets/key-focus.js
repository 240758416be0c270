// Where the focus is, and so where keys go.

/** The focused control, if this frame has the focus. */
function focusedLine() {
  const input = focusedElement();
  const focused = input && (codeEditorFor(input) ?? input);
  const isOwn = focused && (focused !== document.body || isEditor(focused));
  // It is asked for just before a key is pressed, which makes it the key's target.
  if (isOwn) watch.targets.add(focused);
  return isOwn && document.hasFocus() && roleOf(focused) !== "iframe"
    ? publishSummary(focused)
    : null;
}

/**
 * Focuses an element, or the control of a label.
 * @param {number} id
 */
function focusElement(id) {
  const element = focusTakerOf(id);
  if (isDisabled(element)) throw new Refusal("disabled", "the element is disabled");
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  let gotFocus = false;
  const onFocus = () => {
    gotFocus = true;
  };
  element.addEventListener("focus", onFocus, true);
  moveFocusTo(element);
  element.removeEventListener("focus", onFocus, true);
  if (!gotFocus && focusLeft(id))
    throw new Refusal("not_delivered", "the element does not take the focus");
  return focusLeft(id);
}

/**
 * Where the focus has gone from an element that was given it, or `null` if it is still there.
 * @param {number} id
 */
function focusLeft(id) {
  const [element, focused] = [focusTakerOf(id), focusedElement()];
  if (encloses(element, focused)) return null;
  return { to: focused && focused !== document.body ? publishSummary(focused) : null };
}

/** @param {number} id */
function focusTakerOf(id) {
  const named = elementOf(id);
  return named instanceof HTMLLabelElement ? (named.control ?? named) : named;
}

/** Whether the next key goes to something of the browser's, which the page cannot hear. */
function browserTakesKeys() {
  const focused = focusedElement();
  return focused !== null && (isUnwatchedEmbed(focused) || hasOpenPicker(focused));
}

/**
 * No selector tells whether the suggestions of a `list` are open.
 * @param {Element} element
 */
function hasOpenPicker(element) {
  if (!element.matches("select,input")) return false;
  return (
    element.hasAttribute("list") ||
    element.matches(CSS.supports("selector(:open)") ? ":open" : "select")
  );
}
