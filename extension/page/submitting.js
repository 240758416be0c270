// Sending a form without a click.

/**
 * The form of an element, or of the focused one.
 * @param {number | null} id
 */
function formOf(id) {
  const element = id === null ? focusedElement() : elementOf(id);
  const form = element && formAround(element);
  return form ? publish(lineOf(form, "form")) : null;
}

/** @param {Element} element */
function formAround(element) {
  const owner = Reflect.get(element, "form");
  if (owner instanceof HTMLFormElement) return owner;
  return lineageOf(element).find((step) => step instanceof HTMLFormElement);
}

/**
 * Submits as its first button would. Returns the browser's reasons, if it refuses.
 * @param {number} id
 */
function submitForm(id) {
  const form = /** @type {HTMLFormElement} */ (elementOf(id));
  watch.refusals.clear();
  requestSubmission(form);
  return publishRefusals();
}

/** @param {HTMLFormElement} form */
function requestSubmission(form) {
  // A field named `requestSubmit` would hide the method.
  HTMLFormElement.prototype.requestSubmit.call(form, submitterOf(form));
}

/** @param {HTMLFormElement} form */
function submitterOf(form) {
  const buttons = [
    ...rootOf(form).querySelectorAll("button"),
    ...rootOf(form).querySelectorAll("input"),
  ];
  return buttons
    .filter((each) => each.form === form && each.type === "submit")
    .sort(inPageOrder)[0];
}
