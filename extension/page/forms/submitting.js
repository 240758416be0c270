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

/**
 * Where a link, a form or its button leads, if that is not in its own frame.
 * @param {Element} element
 */
function newTabAddressOf(element) {
  const control = lineageOf(element).find((step) => step.matches("a[href],button,[type=submit]"));
  const isSubmit =
    (control instanceof HTMLButtonElement || control instanceof HTMLInputElement) &&
    control.type === "submit";
  const form = isSubmit ? control.form : element instanceof HTMLFormElement ? element : null;
  const attributeOf = (/** @type {string} */ name) =>
    form ? (control?.getAttribute(`form${name}`) ?? form.getAttribute(name)) : undefined;
  const address = attributeOf("action") ?? control?.getAttribute("href");
  const target =
    attributeOf("target") ??
    control?.getAttribute("target") ??
    document.head?.querySelector("base[target]")?.getAttribute("target");
  const opensTab = address && target && target !== "_self";
  return opensTab ? URL.parse(address, document.baseURI)?.href : undefined;
}

/**
 * The same for a form that is sent, or else for Enter in what has the focus.
 * @param {number | null} id
 */
function newTabAddressFrom(id) {
  const element = id === null ? focusedElement() : elementOf(id);
  if (!element) return undefined;
  const sendsForm = element.matches("form,input:not([type=submit])");
  const form = sendsForm ? formAround(element) : undefined;
  return newTabAddressOf(form ? (submitterOf(form) ?? form) : element);
}

/**
 * The button that sends a field's form, if the form has one.
 * @param {number} id
 * @param {boolean} unlessEnterWorks
 */
function submitButtonOf(id, unlessEnterWorks) {
  const field = elementOf(id);
  if (
    unlessEnterWorks &&
    field instanceof HTMLInputElement &&
    kindOf(field) === "text" &&
    !opensList(field)
  )
    return null;
  const form =
    "form" in field && field.form instanceof HTMLFormElement ? field.form : field.closest("form");
  const button = [...rootOf(field).querySelectorAll("button,input")].find(
    (each) =>
      (each instanceof HTMLButtonElement || each instanceof HTMLInputElement) &&
      form !== null &&
      each.form === form &&
      /^(submit|image)$/.test(each.type) &&
      isShown(each),
  );
  return button ? publishSummary(button) : null;
}
