// Where keys go, and the proof that they arrived.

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
  const named = elementOf(id);
  const element = named instanceof HTMLLabelElement ? (named.control ?? named) : named;
  if (isDisabled(element)) throw new Refusal("disabled", "the element is disabled");
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  moveFocusTo(element);
  if (!encloses(element, focusedElement()))
    throw new Refusal("not_delivered", "the element does not take the focus");
}
